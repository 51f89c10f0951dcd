// The cards that wait to be labelled.
"use strict";

/** One text, the copies of a text that stands under two categories, or a group of similar texts. */
function cardOf(item) {
  // A spot check asks again about an answer that is outdated or lacks a tone. With null, there is none to keep.
  if (item.open || item.categories === null) item = { ...item, outdated: item.categories !== null };
  const labelOf = (each) => (each.none || (each.outdated && !each.categories.length) ? [] : each.categories?.length ? each.categories.map((it) => it.id ?? it) : null);
  // `known` holds every label that this page has seen or given. Any other is someone else's work.
  const members = (item.documents ?? [item]).map((each) => ({ ...each, was: labelOf(each), known: [labelOf(each)] }));
  const current = [...new Set(members.flatMap((each) => each.was ?? []))];
  const suggested = item.outdated ? current : item.suggested; // an earlier answer that needs another look
  const isFiled = members.some((each) => each.was);
  const offersNone = Boolean(item.outdated) && !current.length;
  return { ...item, members, isFiled, offersNone, current, suggested, suggestions: item.suggestions ?? [], isGroup: item.text === undefined };
}

/** New cards are fetched long before these run out. */
class Deck {
  static SIZE = 60;
  static SEARCH_SIZE = 20;
  static SEARCH_AHEAD = 3; // cards that keep their place, so that quick keys pass over none of the new ones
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

  constructor({ items, source, answers, about }, changed) {
    Object.assign(this, { source, answers, about, changed, isComplete: !source || !items.length });
    this.size = about ? Deck.SEARCH_SIZE : Deck.SIZE;
    const latest = new Map(outbox.newerThanPage(answers).map((answer) => [answer.id, answer]));
    for (const [id, answer] of latest) if (!answer.undo) this.#taken.add(id);
    this.cards = this.#fresh(items);
  }

  draw() {
    const card = (this.#shown = this.#returned.pop() ?? this.cards.shift() ?? null);
    for (const { id } of card?.members ?? []) this.#taken.add(id);
    const texts = this.cards.reduce((sum, each) => sum + each.members.length, 0);
    if (texts < (2 * this.size) / 3 && !(this.#isShort && this.cards.length > 2)) this.refill();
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
    const limit = Math.min(this.size + Math.max(passed.length - Deck.MOST_SKIPS, 0), 1000);
    const url = new URL(this.source, location);
    for (const id of passed.slice(-Deck.MOST_SKIPS)) url.searchParams.append("skip", id);
    const ahead = this.about ? this.cards.slice(0, Deck.SEARCH_AHEAD) : [];
    const showing = [this.#shown, ...this.#returned.slice(-3), ...ahead].flatMap((card) => card?.members ?? []);
    for (const { id } of showing) url.searchParams.append("showing", id);
    url.searchParams.set("limit", limit);
    const response = await fetch(url, { headers: { Accept: "application/json" } });
    const items = await response.json();
    if (!response.ok) throw new Error(items.detail, { cause: "server" });
    this.cards = [...ahead.filter((card) => this.cards.includes(card)), ...this.#fresh(items)];
    // A full list may hold only texts that were answered while it was made. One more look tells.
    this.#isShort = items.flatMap((item) => item.documents ?? item).length < limit / 2;
    this.#looksAgain = !this.#isShort && !this.cards.length && !this.#looksAgain;
    this.#isStale ||= this.#looksAgain;
    this.isComplete = !this.cards.length && !this.#looksAgain;
  }

  #fresh(items) {
    // A search asks about one category, on which none of its texts has an answer.
    const cards = items.map((item) => cardOf(this.about ? { ...item, categories: [], none: false } : item));
    for (const card of cards) card.members = card.members.filter(({ id }) => !this.#taken.has(id));
    return cards.filter((card) => card.members.length);
  }
}
