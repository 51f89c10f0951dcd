// A field that finds a category from its first letters, or makes a new one. It follows ARIA's combobox pattern.
"use strict";

/** What “Café_Crème” and “cafe creme” have in common. */
const folded = (name) => name.normalize("NFKD").replace(/\p{Diacritic}/gu, "").toLowerCase().replace(/[\s_/.-]+/g, " ").trim();
const sameName = (a, b) => a.normalize("NFKC").toLowerCase() === b.normalize("NFKC").toLowerCase();

class TypeAhead {
  static SHOWN = 8;

  #options = []; // [{name, isNew}]
  #active = -1;

  /** `names` gives the categories, likeliest first. `choose` gets a name, or null for Enter in the empty field. */
  constructor(field, list, { names, mayCreate, choose }) {
    Object.assign(this, { field, list, names, mayCreate, choose });
    field.addEventListener("input", () => this.#open());
    field.addEventListener("focus", () => this.#open());
    field.addEventListener("blur", () => this.#show([], -1));
    field.addEventListener("keydown", (event) => this.#press(event));
    field.form.addEventListener("submit", (event) => {
      event.preventDefault();
      if (document.activeElement !== field) this.#open();
      this.#take(this.#active);
    });
    list.addEventListener("mousedown", (event) => event.preventDefault()); // the field keeps the focus
    list.addEventListener("click", ({ target }) => this.#take([...list.children].indexOf(target.closest("li"))));
  }

  /** The very name, then names that begin alike, then a new one, then names that only hold the letters. */
  #matches(typed) {
    const wanted = folded(typed);
    const rank = (name) => {
      const have = folded(name);
      if (sameName(name, typed)) return 0;
      if (!wanted) return null;
      if (have === wanted) return 1;
      if (have.startsWith(wanted)) return 2;
      if (wanted.split(" ").every((word) => ` ${have}`.includes(` ${word}`))) return 3;
      return have.includes(wanted) ? 5 : null;
    };
    const ranked = this.names().map((name) => ({ name, rank: rank(name) }));
    const byRank = (a, b) => a.rank - b.rank;
    const found = ranked.filter((each) => each.rank !== null).sort(byRank).slice(0, TypeAhead.SHOWN);
    if (this.mayCreate && found[0]?.rank !== 0) found.push({ name: typed, rank: 4, isNew: true });
    return found.sort(byRank);
  }

  #open() {
    const typed = this.field.value.trim().replace(/\s+/g, " ");
    if (typed) this.#show(this.#matches(typed), 0);
    else this.#show(this.names().slice(0, TypeAhead.SHOWN).map((name) => ({ name })), -1);
    const isUnknown = typed && !this.#options.length;
    this.field.setCustomValidity(isUnknown ? "The list of categories is locked, and this is not on it." : "");
  }

  #show(options, active) {
    this.#options = options;
    this.#active = active;
    const rows = options.map(({ name, isNew }, at) => {
      const properties = { id: `${this.list.id}-${at}`, role: "option", ariaSelected: String(at === active) };
      return element("li", properties, categoryName(name), isNew && element("small", {}, "New category"));
    });
    this.list.replaceChildren(...rows);
    this.list.hidden = !rows.length;
    this.field.ariaExpanded = String(rows.length > 0);
    this.field.setAttribute("aria-activedescendant", rows[active]?.id ?? "");
  }

  #press(event) {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    const count = this.#options.length;
    if (event.key === "Escape") this.clear();
    if (!step || !count || event.isComposing) return;
    event.preventDefault();
    this.#show(this.#options, step < 0 && this.#active <= 0 ? count - 1 : (this.#active + step) % count);
  }

  clear() {
    this.field.value = "";
    this.field.setCustomValidity("");
    this.#show([], -1);
  }

  #take(at) {
    const name = this.#options[at]?.name ?? null;
    this.clear();
    this.choose(name);
  }
}
