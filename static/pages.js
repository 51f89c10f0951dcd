// What the pages need beyond htmx: errors beside their cause, and small conveniences.
"use strict";

const on = (name, listener) => document.addEventListener(name, listener);

/** The nearest place for an error, looking outwards from where it happened. */
function problemSlot(source) {
  for (let at = source; at && !at.matches("main"); at = at.parentElement) {
    const slot = at.querySelector(":scope > .problem[role]");
    if (slot) return slot;
  }
  return document.getElementById("toast");
}

function say(place, message, className = "") {
  place.replaceChildren(Object.assign(document.createElement("p"), { textContent: message, className }));
}

on("htmx:beforeRequest", ({ target }) => {
  const slot = problemSlot(target);
  if (slot.id !== "toast") slot.replaceChildren();
});

on("htmx:responseError", ({ target, detail: { xhr } }) => {
  if (xhr.getResponseHeader("HX-Redirect")) return;
  const ours = xhr.getResponseHeader("Content-Type")?.startsWith("text/html");
  const text = ours && new DOMParser().parseFromString(xhr.response, "text/html").body.textContent.trim();
  say(problemSlot(target), text || (xhr.status === 413 ? "That is too large to send." : `The server answered ${xhr.status}.`));
});

// A write names the state that the page showed. Once the person has been told of a newer one, it names that.
on("htmx:configRequest", ({ detail }) => {
  const revision = document.querySelector("[data-revision]")?.dataset.revision;
  if (revision) detail.headers["Sortwell-Revision"] = revision;
});
// A draft that Back fills in again keeps the version that it began from.
on("input", ({ target }) => target.closest("#document") && history.replaceState({ version: target.form.elements.version.value }, ""));
addEventListener("pageshow", () => {
  const form = document.querySelector("#document form");
  if (form && history.state?.version && hasTyping(form)) form.elements.version.value = history.state.version;
});
on("htmx:responseError", ({ target, detail: { xhr } }) => {
  const version = xhr.status === 412 && xhr.getResponseHeader("ETag")?.match(/"(.*)"/)[1];
  const field = target.closest("form")?.elements.version;
  if (version && field) field.value = version;
});

on("htmx:sendError", ({ target }) => say(problemSlot(target), "Sortwell cannot be reached. Is it still running?"));

// `data-then` says what becomes of a part once its request has succeeded.
on("htmx:afterRequest", ({ target, detail }) => {
  const part = detail.successful && detail.requestConfig.verb !== "get" && target.closest("[data-then]");
  switch (part && part.dataset.then) {
    case "clear": {
      const field = part.querySelector("textarea, input:not([type])");
      field.value = "";
      field.focus();
      break;
    }
    case "reset":
      part.reset();
      part.querySelector("input:not([type])")?.focus();
      break;
  }
});

// A form that sends only what was edited cannot undo what someone else has changed meanwhile.
// A field is held against what the server sent, because Back fills it in again without any event.
const served = (field) => (field.options ? ([...field.options].find((each) => each.defaultSelected) ?? field.options[0])?.value : field.defaultValue);
const isEdited = (field) => field.dataset.edited || field.value !== served(field);
const hasTyping = (part) => [...part.querySelectorAll("textarea, input:not([type]), select")].some(isEdited);
on("input", ({ target }) => target.closest("[data-only-edited]") && (target.dataset.edited = "true"));
on("htmx:afterRequest", ({ target, detail }) => {
  if (!detail.successful || !target.matches("[data-only-edited]")) return;
  for (const field of target.querySelectorAll("[name]")) {
    if (detail.requestConfig.formData.get(field.name) !== field.value) continue;
    delete field.dataset.edited;
    if (field.options) for (const option of field.options) option.defaultSelected = option.selected;
    else field.defaultValue = field.value;
  }
});
on("htmx:configRequest", ({ target, detail }) => {
  if (!target.matches("[data-only-edited]")) return;
  for (const field of target.querySelectorAll("[name]")) if (!isEdited(field)) detail.formData.delete(field.name);
});

// A live part that was already being fetched when something changed is fetched once more.
let changes = 0;
for (const name of ["changed", "learnt"]) document.addEventListener(name, () => changes++, true);
on("htmx:beforeRequest", ({ detail }) => (detail.xhr.changes = changes));
on("htmx:afterSettle", ({ target, detail }) => {
  if (target.matches("[data-live]") && detail.xhr.changes < changes) htmx.trigger(target, "refresh");
});

// What a person has unfolded stays so when its part is fetched again.
let unfolded = [];
on("htmx:beforeSwap", ({ target }) => (unfolded = [...target.querySelectorAll("details[id][open]")].map(({ id }) => id)));
on("htmx:afterSwap", () => unfolded.splice(0).forEach((id) => document.getElementById(id)?.setAttribute("open", "")));

const modelInUse = () => document.getElementById("status")?.dataset.model;
const answer = (field) => field?.value && field.dispatchEvent(new Event("input", { bubbles: true }));
let model;

on("DOMContentLoaded", () => (model = modelInUse()));
addEventListener("pageshow", () => answer(document.querySelector("#try textarea"))); // as restored by Back

// A page that Back takes from the browser's memory may show what has been changed or deleted since.
addEventListener("pageshow", ({ persisted }) => {
  if (!persisted) return;
  if (hasTyping(document) && !document.getElementById("preview")) htmx.trigger(document.body, "changed");
  else location.reload();
});

on("htmx:afterSettle", () => {
  const filled = document.querySelector("[data-filled]");
  filled?.removeAttribute("data-filled");
  answer(filled);
  if (model !== modelInUse()) {
    model = modelInUse();
    htmx.trigger(document.body, "learnt");
    // A text that was refused for want of a model, or of its language, is asked again.
    if (document.querySelector("#try :is(.problem:not(:empty), [data-ask-again])")) answer(document.querySelector("#try textarea"));
  }
});

on("click", async ({ target }) => {
  if (target.dataset.ticks) {
    for (const box of target.form.querySelectorAll(`[name=${CSS.escape(target.dataset.ticks)}]`)) box.checked = target.checked;
  } else if (target.checked && target.closest("[data-one-tick]")) {
    for (const box of target.closest("[data-one-tick]").querySelectorAll("input")) box.checked = box === target;
    // The person's choice takes the place of the guess.
    for (const box of target.form.querySelectorAll(`[name=${CSS.escape(target.name)}][data-guessed]`)) box.checked = false;
  } else if (target.dataset.fills) {
    const field = document.getElementById(target.dataset.fills);
    field.value = target.checked ? target.value : field.defaultValue;
  } else if (target.dataset.copy) {
    const source = document.querySelector(target.dataset.copy);
    getSelection().selectAllChildren(source);
    await navigator.clipboard?.writeText(source.textContent);
    say(document.getElementById("toast"), navigator.clipboard ? "Copied." : "Selected: press Ctrl+C to copy.");
  }
});

// A download that was slow to make begins by itself.
on("htmx:load", ({ target }) => target.querySelector("a[data-follow]")?.click());
