// What keeps a correction (templates/parts/correct.html) on the text that the person meant.
"use strict";

// The second half of a double click would land on whatever has taken the control's place, such as its Undo.
let clickedOnce = false;
document.addEventListener(
  "click",
  (event) => {
    if (event.detail < 2) clickedOnce = Boolean(event.target.closest(".correct button, .picker li, .toolbar button, #toast button, [data-undo]"));
    else if (clickedOnce) {
      event.preventDefault();
      event.stopPropagation();
    }
  },
  true,
);

// Under Try, the answer on screen is of an earlier text until the next one arrives. It cannot be corrected meanwhile.
function isAnswerOutdated() {
  const asked = new FormData(document.querySelector("#try form"));
  const answered = document.querySelector("#answer .correct form");
  const squeezed = (text) => (text ?? "").replace(/\s/g, "");
  return Boolean(answered) && [...asked].some(([name, value]) => squeezed(value) !== squeezed(answered.elements[name]?.value));
}
function markOutdatedAnswer() {
  document.querySelector("#answer .correct")?.toggleAttribute("inert", isAnswerOutdated());
}
on("input", ({ target }) => target.closest("#try") && markOutdatedAnswer());
on("htmx:afterSettle", markOutdatedAnswer);

// Under Try, 0 says “none of these”. While a text is being typed it takes Alt, or Escape first.
on("keydown", (event) => {
  const typing = event.target.matches("input:not([type=checkbox]), textarea, select");
  if (typing && event.key === "Escape") event.target.blur();
  const pressed = event.altKey ? event.code === "Digit0" : event.key === "0" && !typing;
  const button = pressed && !event.ctrlKey && !event.metaKey && document.querySelector("[data-none-key]");
  if (!button) return;
  event.preventDefault();
  if (button.closest("[inert]")) say(document.getElementById("toast"), "Nothing was saved: this text has no answer yet.");
  else button.click();
});

// The rows follow a new model, but never while a person is at work on them.
on("learnt", () => {
  const list = document.getElementById("row-list");
  if (list && !list.matches(":hover, :focus-within") && !list.querySelector("[data-undo]") && !hasTyping(list)) htmx.trigger(list, "refresh");
});

// The server names a field as scripts do. A page names it by its label, and shows it.
on("htmx:responseError", ({ target, detail: { xhr } }) => {
  const fields = xhr.status === 400 && target.matches("[data-named-by-labels]") ? [...target.querySelectorAll("[name][id]")] : [];
  const message = problemSlot(target).firstElementChild;
  for (const field of fields.filter(({ name }) => message?.textContent.includes(`“${name}”`))) {
    message.textContent = message.textContent.replaceAll(`“${field.name}”`, `“${field.labels[0].textContent}”`);
    field.closest("details")?.setAttribute("open", "");
    field.focus();
  }
});
