// Labelling by keyboard (templates/parts/labeller.html). Cards wait in the deck, and answers leave through
// the outbox, so a key never waits for the server. A label is a list of names: empty for “none of these”,
// null for no answer. A search asks only whether a text is of the category that it is `about`.
"use strict";

class Labeller {
  card = null;
  #ticked = new Set(); // where a text can have several categories
  #history = []; // [{card, members, label, tones, problem}], oldest first. A skip has no label.
  #made = new Set(); // the categories that were made on this page
  #trouble = "";

  constructor(root) {
    this.settings = JSON.parse(root.dataset.labeller);
    this.view = new LabellerView(root, this.settings);
    this.tones = new ToneChoices(this.view.part("tones"), this.settings);
    this.names = this.settings.categories;
    this.keys = new NumberKeys(this.settings.classifier, this.names);
    this.deck = new Deck(this.settings, () => (this.card ? this.#showState() : this.#show(this.deck.cards.length ? this.deck.draw() : null)));
    if (!this.settings.about) {
      this.picker = Picker.of(root.querySelector(".picker [role=combobox]"));
      Object.assign(this.picker, { categories: () => this.#categories(), choose: (names) => this.#picked(names) });
    }
    root.addEventListener("submit", (event) => {
      event.preventDefault();
      this.accept();
    });
    root.addEventListener("click", (event) => this.#click(event));
    root.addEventListener("change", () => this.#showAccept());
    on("keydown", (event) => pressKey(event, this.view));
    document.body.addEventListener("learnt", () => this.#learnt());
    for (const name of ["trouble", "delivered"]) outbox.addEventListener(name, ({ detail }) => this.#heard(detail));
    this.#show(this.deck.draw());
  }

  // What a person does. Each is the `data-do` of a button.

  choose(name) {
    if (!this.settings.multiLabel && !this.tones.areLacking([name])) return this.#answer([name]);
    if (!this.settings.multiLabel) this.#ticked = new Set([name]);
    else if (!this.#ticked.delete(name)) this.#ticked.add(name);
    this.#showChoices();
  }

  tone(tone, { name }) {
    const wasLacking = this.tones.areLacking(this.#ticked);
    this.tones.give(tone, name);
    if (wasLacking && !this.settings.multiLabel) this.accept();
    else this.#showChoices();
  }

  accept() {
    if (this.tones.areLacking(this.#ticked)) return;
    if (this.#ticked.size || this.card.offersNone) this.#answer([...this.#ticked]);
  }

  keep() {
    this.#answer(this.card.current);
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
    this.#send(entry.members, (member) => ({ categories: member.was, tones: member.tones ?? {}, undo: true }));
    for (const name of entry.label ?? []) this.#forgetIfUnused(name);
    this.deck.skipped.delete(entry.card);
    if (entry.leftOut) this.deck.skipped.delete(entry.leftOut);
    for (const card of [this.card, entry.card]) if (card) this.deck.putBack(card);
    this.#show(this.deck.draw());
  }

  /** Replace what someone else has answered meanwhile. */
  insist(at) {
    const entry = this.#history[at];
    this.#send(entry.members, () => ({ categories: entry.label, tones: entry.tones, expected: null }));
    entry.problem = "";
    this.view.showRecent(this.#history);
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

  #picked(names) {
    for (const name of names) {
      if (!this.names.includes(name)) this.#made.add(name);
      this.#know(name);
      this.#ticked.delete(name); // so that choosing it ticks it
      this.choose(name);
    }
  }

  #categories() {
    const listed = new Map(listedCategories().map((each) => [each.name, each]));
    return [...new Set([...this.#proposed(), ...this.names])].map((name) => listed.get(name) ?? { name });
  }

  #answer(label) {
    const { card } = this;
    const members = this.#included();
    if (!members.length) return;
    const odd = card.members.filter((member) => !members.includes(member));
    const leftOut = odd.length && { ...card, members: odd };
    if (leftOut) this.deck.skipped.add(leftOut);
    const tones = this.tones.of(label);
    this.#send(members, () => ({ categories: label, tones }));
    this.#history.push({ card, members, label, tones, leftOut });
    this.#show(this.deck.draw());
  }

  #send(members, answerOf) {
    const { answers, revision, about } = this.settings;
    const made = members.map((member) => ({ id: member.id, expected: [...member.known], revision, about, ...answerOf(member) }));
    members.forEach((member, at) => member.known.push(made[at].categories));
    outbox.add(answers, made);
  }

  #included() {
    const { boxes } = this.view;
    return this.card.members.filter((_, at) => !this.card.isGroup || boxes[at].checked);
  }

  #know(name) {
    if (!this.names.includes(name)) this.names.push(name);
    this.keys.offer(name);
  }

  /** A category goes with the last answer that it was made for. */
  #forgetIfUnused(name) {
    if (this.#history.some(({ label }) => label?.includes(name)) || !this.#made.delete(name)) return;
    this.names = this.names.filter((each) => each !== name);
    this.keys.withdraw(name);
    for (const card of [this.card, ...this.deck.cards].filter(Boolean)) {
      card.suggestions = card.suggestions.filter(({ id }) => id !== name);
      card.suggested = card.suggested?.filter((each) => each !== name);
    }
  }

  #proposed() {
    const { suggested, suggestions = [], current = [], offered = [] } = this.card ?? {};
    return [...(suggested ?? []), ...suggestions.map(({ id }) => id), ...current, ...offered];
  }

  // What happens to the page.

  #click({ target, detail: clicks }) {
    const button = target.closest("[data-do]");
    // The second half of a double click would answer the next text, unread.
    const mayRepeat = this.settings.multiLabel && ["choose", "tone"].includes(button?.dataset.do);
    if (button && (clicks < 2 || mayRepeat)) this[button.dataset.do](button.value || undefined, button.dataset);
  }

  #heard({ url, message = "", refused = [] }) {
    if (url !== this.settings.answers) return;
    this.#trouble = message;
    for (const { id, detail, stored } of refused) {
      const entry = this.#history.findLast(({ members }) => members.some((member) => member.id === id));
      if (entry) Object.assign(entry, { problem: detail, isClash: stored !== undefined });
    }
    if (refused.length) this.view.showRecent(this.#history);
    if ((!this.card || this.settings.about) && !message) this.deck.refill();
    this.#showState();
  }

  /** The text on screen stays. A suggestion that is on screen stays too, since Enter may be on its way. */
  async #learnt() {
    for (const { name } of listedCategories()) this.#know(name);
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
    this.picker?.clear();
    if (card) {
      this.view.showCard(card);
      this.tones.open(card);
      this.#tickProposed();
      this.#showChoices();
    }
    this.view.showRecent(this.#history);
    this.#showState();
    if (card) (this.names.length ? this.view.part("card") : this.picker.field).focus({ preventScroll: true });
  }

  #tickProposed() {
    const { suggested, suggestions, current } = this.card;
    const first = suggested?.length ? suggested : suggestions.slice(0, 1).map(({ id }) => id);
    this.#ticked = new Set(this.settings.multiLabel ? [...current, ...first] : first.slice(0, 1));
  }

  #showChoices() {
    if (this.settings.about) return;
    for (const name of this.#proposed()) this.#know(name);
    const names = new Set([...this.keys.names.filter(Boolean), ...this.#proposed(), ...this.#ticked]);
    this.view.showChoices(this.card, names, this.#ticked, this.keys);
    this.tones.show(this.#ticked);
    this.#showAccept();
  }

  #showAccept() {
    this.view.showAccept(this.card, this.#ticked, this.#included().length, this.tones.areLacking(this.#ticked));
  }

  #showState() {
    this.view.showState(this.card, this.deck, this.#trouble || this.deck.trouble);
  }
}

on("DOMContentLoaded", () => document.querySelectorAll("[data-labeller]").forEach((root) => new Labeller(root)));
