// The keys of the labeller. Each works the control that has it as its `data-key`.
"use strict";

/** Which category each of the keys 1 to 9 means. The browser remembers them, so that a category keeps its key. */
class NumberKeys {
  constructor(classifier, names) {
    this.slot = `sortwell-keys ${classifier}`;
    const kept = JSON.parse(storage("localStorage")[this.slot] ?? "[]");
    this.names = Array.from({ length: 9 }, (_, at) => (names.includes(kept[at]) ? kept[at] : null));
    for (const name of names) this.offer(name);
  }

  offer(name) {
    if (this.names.includes(name) || !this.names.includes(null)) return;
    this.names[this.names.indexOf(null)] = name;
    remember("localStorage", this.slot, this.names);
  }

  withdraw(name) {
    this.names = this.names.map((each) => (each === name ? null : each));
  }

  of(name) {
    return this.names.includes(name) ? String(this.names.indexOf(name) + 1) : "";
  }
}

function pressKey(event, view) {
  const { target } = event;
  const isTyping = target.matches("input:not([type=checkbox]), textarea, select");
  if (isTyping && event.key === "Escape") view.part("card").focus({ preventScroll: true });
  if (isTyping || event.altKey || event.repeat) return;
  let key = keyOf(event);
  if (event.ctrlKey || event.metaKey) key = key === "z" && !event.shiftKey && "u";
  // A category that was just ticked has the focus. Space works it, and Enter still saves.
  if (key === "enter" && target.matches("a, button:not([aria-pressed]), summary")) return;
  if (view.boxes.length && ["arrowdown", "arrowup"].includes(key)) return walk(event, view.boxes);
  const controls = [...view.root.querySelectorAll("[data-key]")];
  const control = controls.find((each) => each.dataset.key === key && !each.closest("[hidden]"));
  if (!control) return;
  event.preventDefault();
  if (control.matches("input")) control.focus();
  else control.click();
}

function walk(event, boxes) {
  event.preventDefault();
  const at = boxes.indexOf(event.target);
  boxes.at(event.key === "ArrowDown" ? (at + 1) % boxes.length : Math.max(at, 0) - 1).focus();
}

/** The key by its letter or, on a keyboard that has other signs there, by its place. */
function keyOf({ key, code }) {
  const place = /^(?:Digit|Key)(.)$/.exec(code)?.[1];
  return (place && /^[^a-z\d]$/iu.test(key) ? place : key).toLowerCase();
}
