// The tones of the card on screen. Only those that a person presses are sent, and never the model's guesses.
"use strict";

class ToneChoices {
  static KEYS = { positive: "g", negative: "b", neutral: "o", mixed: "m" };

  #given = new Map();
  #guessed = {};
  #names = [];

  /** `tones` is "asked" if each category needs one, "offered" if it may have one, and else null. */
  constructor(part, { tones, multiLabel }) {
    Object.assign(this, { part, tones, multiLabel });
  }

  open(card) {
    this.isShown = Boolean(this.tones) && !card.isGroup;
    this.#given = new Map(Object.entries(card.members[0].tones ?? {}).map(([name, tone]) => [this.#slot(name), tone]));
    this.#guessed = card.suggested_tones ?? {};
  }

  /** A key names no category. It goes to the first that has no tone yet, or else to the last. */
  give(tone, name = this.#next()) {
    this.#given.set(this.#slot(name), tone);
  }

  /** What to send with a label. Without an answer here, the text keeps the tones that it has. */
  of(label) {
    if (!this.isShown) return undefined;
    return Object.fromEntries(label.map((name) => [name, this.#given.get(this.#slot(name))]).filter(([, tone]) => tone));
  }

  areLacking(label) {
    return this.isShown && this.tones === "asked" && [...label].some((name) => !this.#given.has(this.#slot(name)));
  }

  show(ticked) {
    this.#names = this.multiLabel || ticked.size ? [...ticked] : [""];
    const rows = this.isShown ? this.#names.map((name) => this.#row(name)) : [];
    const focused = [...this.part.querySelectorAll("button")].indexOf(document.activeElement);
    this.part.replaceChildren(...rows);
    this.part.querySelectorAll("button")[focused]?.focus();
  }

  #row(name) {
    const given = this.#given.get(this.#slot(name));
    const buttons = Object.entries(ToneChoices.KEYS).map(([tone, letter]) => {
      const key = name === this.#next() && letter;
      const isGuess = !given && Object.hasOwn(this.#guessed, name) && this.#guessed[name] === tone;
      const words = [key && element("kbd", {}, key.toUpperCase()), tone, isGuess && element("small", {}, "guess")];
      const button = element("button", { type: "button", className: "plain small", value: tone, ariaPressed: String(tone === given) }, ...words);
      Object.assign(button.dataset, { do: "tone", name }, key && { key });
      button.classList.toggle("ticked", tone === given);
      return button;
    });
    const title = this.multiLabel ? categoryName(name) : element("span", {}, "Its tone");
    return element("div", { className: "row", role: "group", ariaLabel: `Tone of ${name || "the text"}` }, title, ...buttons);
  }

  #next() {
    return this.#names.find((name) => !this.#given.has(this.#slot(name))) ?? this.#names.at(-1);
  }

  /** Where a text has one category, its tone stays when the category changes. */
  #slot(name) {
    return this.multiLabel ? name : "";
  }
}
