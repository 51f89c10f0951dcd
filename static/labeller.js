// Labelling by keyboard (templates/parts/labeller.html). Cards wait here, and answers leave through the outbox,
// so a key never waits for the server. A label is a list of names: empty for “none of these”, null for no answer.
"use strict";

/** One text, the copies of a text that stands under two categories, or a group of similar texts. */
function cardOf(item) {
  const labelOf = (each) => (each.none ? [] : each.categories?.length ? each.categories.map((it) => it.id ?? it) : null);
  // `known` holds every label that this page has seen or given. Any other is someone else's work.
  const members = (item.documents ?? [item]).map((each) => ({ ...each, was: labelOf(each), known: [labelOf(each)] }));
  const current = [...new Set(members.flatMap((each) => each.was ?? []))];
  return { ...item, members, current, suggestions: item.suggestions ?? [], isGroup: item.text === undefined };
}

/** The cards that wait. New ones are fetched long before these run out. */
class Deck {
  static SIZE = 60;
  static MOST_SKIPS = 80; // that fit into a URL
  static RETRY_MS = 2000;

  skipped = new Set();
  #taken = new Set(); // the ids that have been on screen
  #returned = []; // cards that come first, after an undo
  #shown = null;
  #isShort = false; // the server had few more to give
  #fetching = false;
  #isStale = false;
  #looksAgain = false;

  constructor({ items, source, answers }, changed) {
    Object.assign(this, { source, answers, changed, isComplete: !source || !items.length });
    const latest = new Map(outbox.newerThanPage(answers).map((answer) => [answer.id, answer]));
    for (const [id, answer] of latest) if (!answer.undo) this.#taken.add(id);
    this.cards = this.#fresh(items);
  }

  draw() {
    const card = (this.#shown = this.#returned.pop() ?? this.cards.shift() ?? null);
    for (const { id } of card?.members ?? []) this.#taken.add(id);
    const texts = this.cards.reduce((sum, each) => sum + each.members.length, 0);
    if (texts < (2 * Deck.SIZE) / 3 && !(this.#isShort && this.cards.length > 2)) this.refill();
    return card;
  }

  putBack(card) {
    this.#returned.push(card);
  }

  bringBackSkipped() {
    this.#returned.push(...[...this.skipped].reverse());
    this.skipped.clear();
  }

  /** The new cards take the place of those that wait, since a newer model has chosen them. */
  async refill() {
    this.#isStale = true;
    if (!this.source || this.#fetching) return;
    this.#fetching = true;
    while (this.#isStale) {
      this.#isStale = false;
      try {
        await this.#fetch();
        this.trouble = "";
      } catch (error) {
        this.trouble = error.cause === "server" ? error.message : "Sortwell cannot be reached.";
        this.#isStale = true;
      }
      this.changed();
      if (this.trouble) await new Promise((resume) => setTimeout(resume, Deck.RETRY_MS));
    }
    this.#fetching = false;
  }

  async #fetch() {
    const skipped = [...this.skipped].flatMap((card) => card.members.map(({ id }) => id));
    const unsent = outbox.waiting(this.answers).map((entry) => entry.answer.id);
    const passed = [...new Set([...skipped, ...unsent])];
    const limit = Math.min(Deck.SIZE + Math.max(passed.length - Deck.MOST_SKIPS, 0), 1000);
    const url = new URL(this.source, location);
    for (const id of passed.slice(-Deck.MOST_SKIPS)) url.searchParams.append("skip", id);
    const showing = [this.#shown, ...this.#returned.slice(-3)].flatMap((card) => card?.members ?? []);
    for (const { id } of showing) url.searchParams.append("showing", id);
    url.searchParams.set("limit", limit);
    const response = await fetch(url, { headers: { Accept: "application/json" } });
    const items = await response.json();
    if (!response.ok) throw new Error(items.detail, { cause: "server" });
    this.cards = this.#fresh(items);
    // A full list may hold only texts that were answered while it was made. One more look tells.
    this.#isShort = items.flatMap((item) => item.documents ?? item).length < limit / 2;
    this.#looksAgain = !this.#isShort && !this.cards.length && !this.#looksAgain;
    this.#isStale ||= this.#looksAgain;
    this.isComplete = !this.cards.length && !this.#looksAgain;
  }

  #fresh(items) {
    const cards = items.map(cardOf);
    for (const card of cards) card.members = card.members.filter(({ id }) => !this.#taken.has(id));
    return cards.filter((card) => card.members.length);
  }
}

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

  of(name) {
    return this.names.includes(name) ? String(this.names.indexOf(name) + 1) : "";
  }
}

class Labeller {
  static RECENT = 8;

  card = null;
  #ticked = new Set(); // where a text can have several categories
  #history = []; // [{card, members, label, problem}], oldest first. A skip has no label.
  #trouble = "";

  constructor(root) {
    this.root = root;
    this.settings = JSON.parse(root.dataset.labeller);
    this.names = this.settings.categories;
    this.keys = new NumberKeys(this.settings.classifier, this.names);
    this.deck = new Deck(this.settings, () => (this.card ? this.#showState() : this.#show(this.deck.cards.length ? this.deck.draw() : null)));
    this.typeAhead = new TypeAhead(this.part("field"), this.part("matches"), {
      names: () => [...new Set([...this.#proposed(), ...this.names])],
      mayCreate: !this.settings.locked,
      choose: (name) => this.#typed(name),
    });
    root.addEventListener("click", (event) => this.#click(event));
    root.addEventListener("change", () => this.#showAccept());
    on("keydown", (event) => this.#press(event));
    document.body.addEventListener("learnt", () => this.#learnt());
    for (const name of ["trouble", "delivered"]) outbox.addEventListener(name, ({ detail }) => this.#heard(detail));
    this.#show(this.deck.draw());
  }

  part(name) {
    return this.root.querySelector(`[data-part=${name}]`);
  }

  // What a person does. Each is the `data-do` of a button.

  choose(name) {
    if (!this.settings.multiLabel) return this.#answer([name]);
    if (!this.#ticked.delete(name)) this.#ticked.add(name);
    this.#showChoices();
  }

  accept() {
    if (this.#ticked.size) this.#answer([...this.#ticked]);
  }

  none() {
    this.#answer([]);
  }

  skip() {
    this.deck.skipped.add(this.card);
    this.#history.push({ card: this.card, members: [] });
    this.#show(this.deck.draw());
  }

  again() {
    this.deck.bringBackSkipped();
    this.#history = this.#history.filter((entry) => entry.label);
    this.#show(this.deck.draw());
  }

  undo(at = this.#history.length - 1) {
    const [entry] = this.#history.splice(at, 1);
    if (!entry) return;
    this.#send(entry.members, (member) => ({ categories: member.was, undo: true }));
    this.deck.skipped.delete(entry.card);
    if (entry.leftOut) this.deck.skipped.delete(entry.leftOut);
    for (const card of [this.card, entry.card]) if (card) this.deck.putBack(card);
    this.#show(this.deck.draw());
  }

  /** Replace what someone else has answered meanwhile. */
  insist(at) {
    const entry = this.#history[at];
    this.#send(entry.members, () => ({ categories: entry.label, expected: null }));
    entry.problem = "";
    this.#showRecent();
  }

  edit() {
    location.assign(this.card.href);
  }

  async remove() {
    const card = this.card;
    if (!confirm("Delete this text? This cannot be undone.")) return;
    this.#show(this.deck.draw());
    const response = await fetch(card.href, { method: "DELETE", headers: { Accept: "application/json" } }).catch(() => null);
    const isGone = response?.ok || response?.status === 404;
    say(document.getElementById("toast"), isGone ? "Deleted." : "The text could not be deleted. It is among those you skipped.");
    if (isGone) htmx.trigger(document.body, "changed");
    else this.deck.skipped.add(card);
  }

  #typed(name) {
    if (!name) return this.settings.multiLabel && this.accept();
    this.#know(name);
    this.#ticked.delete(name); // so that choosing it ticks it
    this.choose(name);
  }

  #answer(label) {
    const { card } = this;
    const members = this.#included();
    if (!members.length) return;
    const odd = card.members.filter((member) => !members.includes(member));
    const leftOut = odd.length && { ...card, members: odd };
    if (leftOut) this.deck.skipped.add(leftOut);
    this.#send(members, () => ({ categories: label }));
    this.#history.push({ card, members, label, leftOut });
    this.#show(this.deck.draw());
  }

  #send(members, answerOf) {
    const { answers, revision } = this.settings;
    const made = members.map((member) => ({ id: member.id, expected: [...member.known], revision, ...answerOf(member) }));
    members.forEach((member, at) => member.known.push(made[at].categories));
    outbox.add(answers, made);
  }

  #included() {
    const boxes = this.part("group").querySelectorAll("input");
    return this.card.members.filter((_, at) => !this.card.isGroup || boxes[at].checked);
  }

  #know(name) {
    if (!this.names.includes(name)) this.names.push(name);
    this.keys.offer(name);
  }

  #proposed() {
    return this.card ? [...(this.card.suggested ?? []), ...this.card.suggestions.map(({ id }) => id), ...this.card.current] : [];
  }

  // What happens to the page.

  #click({ target, detail: clicks }) {
    const button = target.closest("[data-do]");
    // The second half of a double click would answer the next text, unread.
    const mayRepeat = this.settings.multiLabel && button?.dataset.do === "choose";
    if (button && (clicks < 2 || mayRepeat)) this[button.dataset.do](button.value || undefined);
  }

  #press(event) {
    const { target } = event;
    const isTyping = target.matches("input:not([type=checkbox]), textarea, select");
    if (isTyping && event.key === "Escape") this.part("card").focus({ preventScroll: true });
    if (isTyping || event.altKey || event.repeat) return;
    let key = keyOf(event);
    if (event.ctrlKey || event.metaKey) key = key === "z" && !event.shiftKey && "u";
    if (key === "enter" && target.matches("a, button, summary")) return;
    if (this.card?.isGroup && ["arrowdown", "arrowup"].includes(key)) return this.#walk(event);
    const controls = [...this.root.querySelectorAll("[data-key]")];
    const control = controls.find((each) => each.dataset.key === key && !each.closest("[hidden]"));
    if (!control) return;
    event.preventDefault();
    if (control.matches("input")) control.focus();
    else control.click();
  }

  #walk(event) {
    event.preventDefault();
    const boxes = [...this.part("group").querySelectorAll("input")];
    const at = boxes.indexOf(event.target);
    boxes.at(event.key === "ArrowDown" ? (at + 1) % boxes.length : Math.max(at, 0) - 1).focus();
  }

  #heard({ url, message = "", refused = [] }) {
    if (url !== this.settings.answers) return;
    this.#trouble = message;
    for (const { id, detail, stored } of refused) {
      const entry = this.#history.findLast(({ members }) => members.some((member) => member.id === id));
      if (entry) Object.assign(entry, { problem: detail, isClash: stored !== undefined });
    }
    if (refused.length) this.#showRecent();
    if (!this.card && !message) this.deck.refill();
    this.#showState();
  }

  /** The text on screen stays. A suggestion that is on screen stays too, since Enter may be on its way. */
  async #learnt() {
    for (const { value } of document.getElementById("category-names")?.options ?? []) this.#know(value);
    this.deck.refill();
    const { card } = this;
    if (!card?.text || this.#proposed().length || !this.settings.classify) return;
    const result = await postJson(this.settings.classify, { text: card.text }).catch(() => null);
    if (!result || card !== this.card || this.#ticked.size) return;
    Object.assign(card, { suggestions: result.ranking, suggested: result.categories });
    this.#tickProposed();
    this.#showChoices();
  }

  // What is shown.

  #show(card) {
    this.card = card;
    this.typeAhead.clear();
    if (card) this.#showCard();
    this.#showRecent();
    this.#showState();
    if (card) this.part(this.names.length ? "card" : "field").focus({ preventScroll: true });
  }

  #showCard() {
    const { text, fields, members, isGroup, current } = this.card;
    this.part("text").textContent = text?.trim() ?? "";
    this.part("text").hidden = isGroup;
    this.part("text").scrollTop = 0;
    const pair = ([name, value]) => element("div", {}, element("dt", {}, name), element("dd", { dir: "auto" }, value));
    this.part("fields").replaceChildren(...Object.entries(fields ?? {}).map(pair));
    const row = (member) =>
      element("label", { className: "choice" }, element("input", { type: "checkbox", checked: true }), element("span", { dir: "auto" }, member.text));
    this.part("group").replaceChildren(...(isGroup ? members.map(row) : []));
    this.part("filed").hidden = !current.length;
    this.part("filed").lastElementChild.replaceChildren(...tags(current));
    this.#tickProposed();
    this.#showChoices();
    if (isGroup && this.root.getBoundingClientRect().top < 0) this.root.scrollIntoView();
  }

  #tickProposed() {
    const { suggested, suggestions, current } = this.card;
    const first = suggested?.length ? suggested : suggestions.slice(0, 1).map(({ id }) => id);
    this.#ticked = new Set(this.settings.multiLabel ? [...current, ...first] : first.slice(0, 1));
  }

  #showChoices() {
    const { multiLabel } = this.settings;
    const focused = this.part("choices").contains(document.activeElement) && document.activeElement.value;
    for (const name of this.#proposed()) this.#know(name);
    const names = new Set([...this.keys.names.filter(Boolean), ...this.#proposed(), ...this.#ticked]);
    const buttons = [...names].map((name) => {
      const key = this.keys.of(name);
      const likelihood = this.card.suggestions.find(({ id }) => id === name)?.likelihood;
      const hint = likelihood >= 0.01 && element("small", {}, `${Math.min(Math.round(100 * likelihood), 99)}%`);
      const button = element("button", { type: "button", className: "plain", value: name }, key && element("kbd", {}, key), element("bdi", {}, name), hint);
      Object.assign(button.dataset, { do: "choose" }, key && { key });
      button.classList.toggle("ticked", this.#ticked.has(name));
      if (multiLabel) button.ariaPressed = String(this.#ticked.has(name));
      return button;
    });
    this.part("choices").replaceChildren(...buttons);
    buttons.find((button) => button.value === focused)?.focus();
    this.#showAccept();
  }

  #showAccept() {
    const names = [...this.#ticked].join(", ");
    const count = this.#included().length;
    const button = this.part("accept");
    button.disabled = !names || !count;
    button.hidden = !this.settings.multiLabel && !this.settings.classify && !names;
    const verb = this.card.isGroup ? `Label ${count} as` : this.settings.multiLabel ? "Save as" : "Yes,";
    const idle = this.settings.multiLabel ? "Tick its categories" : "No suggestion";
    button.lastElementChild.replaceChildren(...(names ? [`${verb} `, element("bdi", {}, names)] : [idle]));
  }

  #showRecent() {
    const action = (name, at, words) => {
      const button = element("button", { type: "button", className: "plain small", value: at }, words);
      button.dataset.do = name;
      return button;
    };
    const isShown = (entry, at) => entry.label && (entry.problem || at >= this.#history.length - Labeller.RECENT);
    const row = ({ members, label, problem, isClash }, at) => {
      const more = members.length > 1 ? `${members.length} texts: ` : "";
      const text = element("span", { className: "excerpt", dir: "auto" }, more + members[0].text.slice(0, 200));
      const mend = problem && isClash ? action("insist", at, "Use mine") : action("undo", at, "Undo");
      const why = problem && element("p", { className: "problem" }, `Not saved. ${problem}`);
      return element("li", {}, text, element("span", {}, ...tags(label)), mend, why);
    };
    const rows = this.#history.flatMap((entry, at) => (isShown(entry, at) ? [row(entry, at)] : []));
    this.part("recent").replaceChildren(...rows.reverse());
    this.part("history").hidden = !this.#history.length;
  }

  #showState() {
    const { card, deck } = this;
    const unsent = outbox.waiting(this.settings.answers).length;
    const isOver = !card && deck.isComplete;
    this.part("card").hidden = !card;
    this.part("loading").hidden = Boolean(card) || isOver;
    this.part("skipped").hidden = !isOver || !deck.skipped.size;
    this.part("end").hidden = !isOver || deck.skipped.size > 0;
    this.part("saved").textContent = unsent ? "Saving…" : "All saved";
    const trouble = this.#trouble || deck.trouble;
    const kept = unsent ? ` ${unsent === 1 ? "Your answer is" : `${unsent} answers are`} kept in this browser.` : "";
    const message = trouble ? `${trouble} Trying again.${kept}` : "";
    if (this.part("trouble").textContent !== message) this.part("trouble").textContent = message;
  }
}

function tags(label) {
  if (!label.length) return [element("span", { className: "tag empty" }, "None of these")];
  return label.flatMap((name) => [element("bdi", { className: "tag" }, name), " "]);
}

/** The key by its letter or, on a keyboard that has other signs there, by its place. */
function keyOf({ key, code }) {
  const place = /^(?:Digit|Key)(.)$/.exec(code)?.[1];
  return (place && /^[^a-z\d]$/iu.test(key) ? place : key).toLowerCase();
}

on("DOMContentLoaded", () => document.querySelectorAll("[data-labeller]").forEach((root) => new Labeller(root)));
