// Answers on their way to the server. They are sent in order, and kept in the browser until they have arrived,
// so a lost connection, a reload or a closed tab loses none. They hold ids and category names, never a text.
"use strict";

class Outbox extends EventTarget {
  static PREFIX = "sortwell-answer ";
  static BATCH = 100; // small enough for a request that outlives its page
  static PATIENCE_MS = 30_000;
  static LONGEST_PAUSE_MS = 4000;

  #unstored = new Map(); // what the browser's storage would not take
  #sending = new Set(); // URLs
  #tab = Math.random().toString(36).slice(2);
  #clock = 0;

  /** Each answer has an entry of its own, so that two tabs never overwrite each other's. */
  add(url, answers) {
    for (const answer of answers) {
      this.#clock = Math.max(this.#clock + 1, Date.now());
      const key = `${Outbox.PREFIX}${this.#clock} ${this.#tab}`;
      const entry = JSON.stringify({ url, answer });
      try {
        localStorage.setItem(key, entry);
      } catch {
        this.#unstored.set(key, entry);
      }
    }
    this.send(url);
  }

  /** Oldest first: [{key, url, answer}], for one URL or for all. */
  waiting(url) {
    const entries = [...Object.entries(storage("localStorage")), ...this.#unstored];
    return entries
      .filter(([key]) => key.startsWith(Outbox.PREFIX))
      .sort(([a], [b]) => (a < b ? -1 : 1))
      .map(([key, entry]) => ({ key, ...JSON.parse(entry) }))
      .filter((entry) => !url || entry.url === url);
  }

  /** The answers that the server may not have had yet when it made this page. */
  newerThanPage(url) {
    const delivered = JSON.parse(storage("sessionStorage")["sortwell-delivered"] ?? "[]");
    const late = delivered.filter((entry) => entry.url === url && entry.at >= performance.timeOrigin);
    return [...late, ...this.waiting(url)].map((entry) => entry.answer);
  }

  get urls() {
    return new Set(this.waiting().map((entry) => entry.url));
  }

  get isAtRisk() {
    return this.#unstored.size > 0;
  }

  async send(url) {
    if (this.#sending.has(url)) return;
    this.#sending.add(url);
    let size = Outbox.BATCH;
    let pause = 250;
    for (let batch; (batch = this.waiting(url).slice(0, size)).length; ) {
      const reply = await this.#put(url, batch);
      if (reply.trouble) {
        this.#tell("trouble", { url, message: reply.trouble });
        await new Promise((resume) => setTimeout(resume, (pause = Math.min(2 * pause, Outbox.LONGEST_PAUSE_MS))));
      } else if (!reply.ok && batch.length > 1) {
        size = 1; // so that one bad answer does not take the others with it
      } else {
        this.#forget(batch);
        const refused = reply.ok ? reply.refused : [{ id: batch[0].answer.id, detail: reply.detail }];
        this.#tell("delivered", { url, refused: refused ?? [] });
      }
    }
    this.#sending.delete(url);
  }

  /** The page is closing. The entries stay, since sending an answer twice does no harm. */
  sendBeforeLeaving() {
    for (const url of this.urls) this.#put(url, this.waiting(url).slice(0, Outbox.BATCH), { keepalive: true, signal: null });
  }

  async #put(url, batch, options = {}) {
    try {
      const response = await fetch(url, {
        method: "PUT",
        headers: { "Content-Type": "application/json", Accept: "application/json" },
        body: JSON.stringify({ answers: batch.map((entry) => entry.answer) }),
        signal: AbortSignal.timeout(Outbox.PATIENCE_MS),
        ...options,
      });
      const body = await response.json();
      if (response.status === 401) return { trouble: body.revoked ? body.detail : "You are signed out. Sign in again in another tab." };
      const mayPass = response.status >= 500 || [403, 408, 429].includes(response.status);
      return mayPass ? { trouble: body.detail ?? "Sortwell is busy." } : { ...body, ok: response.ok };
    } catch {
      return { trouble: "Sortwell cannot be reached." };
    }
  }

  #forget(batch) {
    for (const { key } of batch) {
      this.#unstored.delete(key);
      delete storage("localStorage")[key];
    }
    const earlier = JSON.parse(storage("sessionStorage")["sortwell-delivered"] ?? "[]");
    const delivered = [...earlier, ...batch.map((entry) => ({ ...entry, at: Date.now() }))];
    remember("sessionStorage", "sortwell-delivered", delivered.slice(-Outbox.BATCH));
  }

  #tell(name, detail) {
    this.dispatchEvent(new CustomEvent(name, { detail }));
  }
}

/** A browser may refuse a page its storage. */
function storage(name) {
  try {
    return window[name] ?? {};
  } catch {
    return {};
  }
}

function remember(name, key, value) {
  try {
    window[name].setItem(key, JSON.stringify(value));
  } catch {
    // Only a convenience is lost.
  }
}

const outbox = new Outbox();

on("DOMContentLoaded", () => outbox.urls.forEach((url) => outbox.send(url)));
addEventListener("pagehide", () => outbox.sendBeforeLeaving());
addEventListener("beforeunload", (event) => outbox.isAtRisk && event.preventDefault());
outbox.addEventListener("delivered", ({ detail: { refused } }) => {
  htmx.trigger(document.body, "changed");
  if (refused.length) say(document.getElementById("toast"), `An answer was not saved. ${refused[0].detail}`);
});
