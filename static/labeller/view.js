// What the labeller shows, in the parts of templates/parts/labeller.html.
"use strict";

class LabellerView {
  static RECENT = 8;

  constructor(root, settings) {
    Object.assign(this, { root, settings });
  }

  part(name) {
    return this.root.querySelector(`[data-part=${name}]`);
  }

  /** One for each text, while a group is on screen. */
  get boxes() {
    return this.part("card").hidden ? [] : [...this.part("group").querySelectorAll("input")];
  }

  showCard({ text, fields, members, isGroup, current, isFiled, outdated }) {
    this.part("card").hidden = false;
    this.part("text").textContent = text?.trim() ?? "";
    this.part("text").hidden = isGroup;
    this.part("text").scrollTop = 0;
    const pair = ([name, value]) => element("div", {}, element("dt", {}, name), element("dd", { dir: "auto" }, value));
    this.part("fields").replaceChildren(...Object.entries(fields ?? {}).map(pair));
    const row = (member) =>
      element("label", { className: "choice" }, element("input", { type: "checkbox", checked: true }), element("span", { dir: "auto" }, member.text));
    this.part("group").replaceChildren(...(isGroup ? members.map(row) : []));
    this.part("filed").hidden = !isFiled;
    this.part("filed").firstElementChild.textContent = outdated ? "Your earlier answer:" : "Filed under";
    if (!this.settings.about) this.part("keep").hidden = !isFiled || outdated || members.length > 1;
    this.part("filed").lastElementChild.replaceChildren(...tags(current));
    if (isGroup && this.root.getBoundingClientRect().top < 0) this.root.scrollIntoView();
  }

  showChoices(card, names, ticked, keys) {
    const focused = this.part("choices").contains(document.activeElement) && document.activeElement.value;
    const buttons = [...names].map((name) => {
      const key = keys.of(name);
      const likelihood = card.suggestions.find(({ id }) => id === name)?.likelihood;
      const hint = likelihood >= 0.01 && element("small", {}, `${Math.min(Math.round(100 * likelihood), 99)}%`);
      const button = element("button", { type: "button", className: "plain", value: name }, key && element("kbd", {}, key), categoryName(name), hint);
      Object.assign(button.dataset, { do: "choose" }, key && { key });
      button.classList.toggle("ticked", ticked.has(name));
      if (this.settings.multiLabel) button.ariaPressed = String(ticked.has(name));
      return button;
    });
    this.part("choices").replaceChildren(...buttons);
    buttons.find((button) => button.value === focused)?.focus();
  }

  /** `count` is how many of the card's texts would get the ticked categories. */
  showAccept(card, ticked, count, lacksTones) {
    const names = [...ticked].join(", ") || (card.offersNone ? "None of these" : "");
    const button = this.part("accept");
    button.disabled = !names || !count || lacksTones;
    button.hidden = !this.settings.multiLabel && !this.settings.classify && !names;
    // Of a text that has a category, “Yes” would seem to keep that one.
    const isKept = card.isFiled && ticked.size === card.current.length && card.current.every((name) => ticked.has(name));
    const alone = this.settings.multiLabel ? "Save as" : card.isFiled ? "Move to" : "Yes,";
    const verb = card.isGroup ? `Label ${count} as` : isKept ? "Keep as" : alone;
    const idle = lacksTones ? "Now choose a tone" : this.settings.multiLabel ? "Tick its categories" : "No suggestion";
    button.lastElementChild.replaceChildren(...(names && !lacksTones ? [`${verb} `, categoryName(names)] : [idle]));
  }

  showRecent(history) {
    const action = (name, at, words) => {
      const button = element("button", { type: "button", className: "plain small", value: at }, words);
      button.dataset.do = name;
      return button;
    };
    const isShown = (entry, at) => entry.label && (entry.problem || at >= history.length - LabellerView.RECENT);
    const row = ({ members, label, tones, problem, isClash }, at) => {
      const more = members.length > 1 ? `${members.length} texts: ` : "";
      const text = element("span", { className: "excerpt", dir: "auto" }, more + members[0].text.slice(0, 200));
      const mend = problem && isClash ? action("insist", at, "Use mine") : action("undo", at, "Undo");
      const why = problem && element("p", { className: "problem" }, `Not saved. ${problem}`);
      const said = this.settings.about && !label.length ? [element("span", { className: "tag empty" }, "No")] : tags(label, tones);
      return element("li", {}, text, element("span", {}, ...said), mend, why);
    };
    const rows = history.flatMap((entry, at) => (isShown(entry, at) ? [row(entry, at)] : []));
    this.part("recent").replaceChildren(...rows.reverse());
    this.part("history").hidden = !history.length;
  }

  showState(card, deck, trouble) {
    const unsent = outbox.waiting(this.settings.answers).length;
    const isOver = !card && deck.isComplete;
    this.part("card").hidden = !card;
    this.part("loading").hidden = Boolean(card) || isOver;
    this.part("skipped").hidden = !isOver || !deck.skipped.size;
    this.part("end").hidden = !isOver || deck.skipped.size > 0;
    this.part("saved").textContent = unsent ? "Saving…" : "All saved";
    const kept = unsent ? ` ${unsent === 1 ? "Your answer is" : `${unsent} answers are`} kept in this browser.` : "";
    const message = trouble ? `${trouble} Trying again.${kept}` : "";
    if (this.part("trouble").textContent !== message) this.part("trouble").textContent = message;
  }
}
