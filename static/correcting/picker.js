// The field in which a category is chosen (templates/parts/picker.html). It follows ARIA's combobox pattern.
"use strict";

class Picker {
  static SHOWN = 8;
  static NONE = { names: ["(none)"], words: "None of these" };
  static #byField = new WeakMap();

  /** A page may give its own categories, likeliest first, and take the chosen names itself. */
  categories = listedCategories;
  choose = (names) => this.#fillIn(names);

  #options = []; // [{names, words, note, isNew, isGuess}]
  #active = -1;

  static of(field) {
    if (!Picker.#byField.has(field)) Picker.#byField.set(field, new Picker(field));
    return Picker.#byField.get(field);
  }

  constructor(field) {
    const root = field.closest(".picker");
    Object.assign(this, { field, root, settings: root.dataset, list: root.querySelector("ul"), hint: root.querySelector("p") });
    field.addEventListener("input", () => this.open());
    field.addEventListener("click", () => this.open());
    field.addEventListener("blur", () => this.#show([], -1));
    field.addEventListener("keydown", (event) => this.#press(event));
    this.list.addEventListener("mousedown", (event) => event.preventDefault()); // the field keeps the focus
    this.list.addEventListener("click", ({ target }) => this.#take([...this.list.children].indexOf(target.closest("li"))));
  }

  get #typed() {
    return this.field.value.trim().replace(/\s+/g, " ");
  }

  /** Enter takes only a name that the letters spell. A guess or a new name must be chosen. */
  open() {
    const typed = this.#typed;
    const categories = this.categories().filter(({ name }) => name !== this.settings.except);
    const none = "none" in this.settings ? [Picker.NONE] : [];
    if (!typed) return this.#show([...categories.map(({ name }) => ({ names: [name] })), ...none], -1);
    const found = matchingCategories(typed, categories).slice(0, Picker.SHOWN);
    const isKnown = found[0]?.fit <= Fit.FORMER || sameName(typed, Picker.NONE.names[0]);
    const isList = !isKnown && /[,;，、،]/.test(typed);
    const options = [
      ...(isList && this.settings.after === "tick" ? this.#several(typed, categories) : []),
      ...found.map(({ name, fit }) => ({ names: [name], note: fit === Fit.FORMER && `was “${typed}”`, isGuess: fit === Fit.MISSPELT })),
      ...none.filter(({ words }) => folded(words).startsWith(folded(typed.replace(/[()]/g, "")))),
    ];
    // While there is nothing to choose between, every name is new.
    if ("create" in this.settings && !isKnown && !isList) options.push({ names: [typed], note: "New category", isNew: true, isGuess: categories.length > 1 });
    const active = options.findIndex(({ isGuess }) => !isGuess);
    const advice = isList ? "Choose one category at a time." : options.length ? "No category has this name. Choose with ↓ or a click." : "No category has this name.";
    this.#show(options, active, active < 0 ? advice : "");
  }

  clear() {
    this.field.value = "";
    this.#show([], -1);
  }

  /** “baking, bread” is two categories, if there are both. */
  #several(typed, categories) {
    const best = typed.split(/[,;，、،]/).filter((part) => part.trim()).map((part) => matchingCategories(part.trim(), categories)[0]);
    return best.length && best.every((each) => each?.fit < Fit.MISSPELT) ? [{ names: best.map(({ name }) => name) }] : [];
  }

  #show(options, active, hint = "") {
    this.#options = options;
    this.#active = active;
    const rows = options.map(({ names, words, note }, at) => {
      const properties = { id: `${this.list.id}-${at}`, role: "option", ariaSelected: String(at === active) };
      return element("li", properties, categoryName(words ?? names.join(" + ")), note && element("small", {}, note));
    });
    this.list.replaceChildren(...rows);
    this.list.hidden = !rows.length;
    this.hint.textContent = hint;
    this.field.ariaExpanded = String(rows.length > 0);
    this.field.setAttribute("aria-activedescendant", rows[active]?.id ?? "");
    rows[active]?.scrollIntoView({ block: "nearest" });
  }

  #press(event) {
    if (event.isComposing) return;
    if (event.key === "Escape") return this.settings.after === "stay" ? this.#show([], -1) : this.clear();
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (!step && event.key !== "Enter") return;
    event.preventDefault();
    if (!this.#options.length) this.open();
    const count = this.#options.length;
    if (step) this.#show(this.#options, step < 0 && this.#active <= 0 ? count - 1 : (this.#active + step) % count);
    else if (this.#active >= 0) this.#take(this.#active);
    else if (!this.#typed && this.settings.after === "tick") this.field.form.requestSubmit();
  }

  #take(at) {
    const option = this.#options[at];
    if (!option) return;
    // The server refuses a name that it does not know, unless the form says that it is meant to be new.
    if (option.isNew) this.root.append(element("input", { type: "hidden", name: "create", value: option.names[0] }));
    this.clear();
    this.choose(option.names);
  }

  #fillIn(names) {
    const { field, settings } = this;
    if (settings.after === "tick") return names.forEach((name) => this.#tick(name));
    field.value = names[0];
    field.dispatchEvent(new Event("change", { bubbles: true }));
    if (settings.after === "send") field.form.requestSubmit();
  }

  #tick(name) {
    const boxes = [...this.field.form.querySelectorAll("[type=checkbox]")];
    const box = boxes.find((each) => each.name === this.field.name && each.value === name);
    if (box) return void (box.checked = true);
    const made = element("input", { type: "checkbox", name: this.field.name, value: name, checked: true });
    this.root.before(element("label", { className: "choice" }, made, categoryName(name)));
  }
}

on("focusin", ({ target }) => target.matches(".picker [role=combobox]") && Picker.of(target));
