// An item's texts with their errors: one translation, or several in columns beside the source.
import { Comparison } from "../../diff.js";
import { config, element, say } from "../../page.js";
import { beside, candidateName, passage } from "../../texts.js";
import { letter } from "../rows.js";
import { takeClick } from "./closed.js";
import { commandOf } from "./controls.js";
import { entry } from "./entry.js";
import { Errors } from "./errors.js";
import { Markable } from "./markable.js";

const spelt = JSON.stringify;

/**
 * The screen gives `choose(error)` for a click in a list, and `isAnswered(column)`. `value` and
 * `setValue` get and set what a column's answer has besides its errors.
 */
export class Board {
  current = 0; // The column that the keys go to.
  latest = null; // The error that the rater last marked or changed, until they move on.
  active = null; // The error that is being classified.
  #copies = []; // The parts of answers that follow those of an identical translation.

  constructor(item, screen, { marksSource = false } = {}) {
    const texts = item.candidates.map(({ text }) => text);
    const comparison = new Comparison(texts, config.languages.target.lang);
    Object.assign(this, { item, screen, isSeveral: texts.length > 1, errors: new Errors(item.source, comparison) });
    this.columns = texts.map((text, index) => {
      const name = candidateName(item, index);
      const target = new Markable("target", text, say("markable", { name }), comparison.differences(index));
      const first = texts.indexOf(text);
      const note = first < index ? element("span", { class: "same" }, say("same-as", { label: letter(first) })) : null;
      const card = element("section", { class: "card candidate marking" }, element("h2", {}, name, note && " ", note), target.node);
      const list = element("ul", { class: "errors", "aria-label": say("errors") });
      for (const type of ["focusin", "pointerdown"]) card.addEventListener(type, () => this.#turnTo(index));
      return { name, target, card, list, first };
    });
    this.original = passage(item);
    if (marksSource) {
      this.source = new Markable("source", item.source, say("markable", { name: say("source") }));
      this.original.classList.add("marking");
      this.original.querySelector(".sentence").replaceWith(this.source.node);
      this.whose = this.original.querySelector("h2").appendChild(element("span", { class: "whose" }));
    }
    this.node = this.isSeveral ? this.#inColumns() : beside(this.original, this.columns[0].card);
    this.node.addEventListener("input", () => this.#updateCopies());
    this.node.addEventListener("moved", () => this.#forgetLatest());
    this.node.addEventListener("keydown", (event) => this.isSeveral && this.#changeColumn(event));
  }

  get target() {
    return this.columns[this.current].target;
  }

  /** A new error in the current column. The cursor goes on from there. */
  add(place, fields) {
    if (place.start !== null) (place.side === "source" ? this.source : this.target).rest(place);
    return this.errors.add(this.current, place, fields);
  }

  /** The screen sets its own values first. */
  write(spans) {
    this.errors.write(spans);
    this.latest = this.active = null;
    this.current = this.unanswered(0) ?? 0;
    this.#findCopies();
    this.show();
  }

  /** Takes up the click with which the rater opened the item in its document, if there was one. */
  arrive() {
    const { column, score } = takeClick(this.item);
    if (column !== undefined) this.#turnTo(column);
    if (score === undefined || this.screen.isAnswered(column)) return;
    this.screen.setValue(column, score);
    this.changed();
  }

  changed() {
    this.show();
    this.node.dispatchEvent(new Event("input", { bubbles: true }));
  }

  show() {
    this.#paint();
    this.columns.forEach(({ list }, index) => list.replaceChildren(...this.errors.of(index).map((error) => this.#entry(error))));
  }

  /** The first column that still needs an answer, going round from this one. */
  unanswered(from = this.current) {
    const order = this.columns.map((_, step) => (from + step) % this.columns.length);
    return order.find((index) => !this.screen.isAnswered(index));
  }

  /** To the start of a translation. */
  goTo(index) {
    const { card, target } = this.columns[index];
    this.#turnTo(index);
    for (const node of [card, card.firstChild]) node.scrollIntoView({ block: "nearest" });
    target.focus();
  }

  /** Goes to the next translation that needs an answer, if the current one has its own. */
  moveOn() {
    const next = this.unanswered() ?? this.current;
    if (next === this.current) return false;
    this.goTo(next);
    return true;
  }

  #inColumns() {
    // The text before gets a row of its own, so that the source starts level with its translations.
    const context = this.original.querySelector(".context:has(~ :is(.sentence, .markable))");
    const before = context && element("div", { class: "neighbour", tabindex: 0 }, context);
    const row = beside(this.original, element("div", { class: "candidates" }, ...this.columns.map(({ card }) => card)));
    const node = element("div", { class: "columns marking" }, before, row);
    node.style.setProperty("--columns", this.columns.length);
    return node;
  }

  #paint() {
    const { errors, latest } = this;
    const active = errors.linked(this.active);
    const offers = errors.all.includes(latest) && latest.side === "target" && latest.start !== null ? errors.offers(latest) : [];
    this.columns.forEach(({ target, card }, index) => {
      target.show(errors.of(index), active, offers.find(({ column }) => column === index));
      card.classList.toggle("current", index === this.current);
    });
    this.#paintSource();
  }

  /** It shows the errors of one translation at a time. */
  #paintSource() {
    this.source?.show(this.errors.of(this.current), this.errors.linked(this.active));
    if (this.source && this.isSeveral) this.whose.textContent = ` ${say("errors-of", { label: letter(this.current) })}`;
  }

  #entry(error) {
    const then = (change) => () => {
      change();
      if (!this.errors.all.includes(this.active)) this.active = null;
      this.changed();
      this.target.focus();
    };
    return entry(error, this.errors, {
      choose: () => this.screen.choose(error),
      share: then(() => this.errors.share(error)),
      drop: then(() => this.errors.remove(error)),
    });
  }

  /** The translations are not painted anew, since the rater may be pressing on a word of one. */
  #turnTo(index) {
    if (index === this.current) return;
    this.current = index;
    this.#forgetLatest();
    this.columns.forEach(({ card }, other) => card.classList.toggle("current", other === index));
    this.#paintSource();
  }

  #forgetLatest() {
    this.latest = null;
    for (const { target } of this.columns) target.hideTwin();
  }

  /** T goes round the translations. Enter does too, until each has its answer, and then saves. */
  #changeColumn(event) {
    const count = this.columns.length;
    const isEnter = event.key === "Enter" && !(event.ctrlKey || event.metaKey || event.isComposing);
    if (commandOf(event) === "t") this.goTo((this.current + (event.shiftKey ? count - 1 : 1)) % count);
    else if (!isEnter || event.target.closest("button, a, summary, .flagged") || !this.moveOn()) return;
    event.preventDefault();
  }

  #findCopies() {
    const parts = [
      { read: (index) => this.errors.read(index), copy: (from, to) => this.errors.copy(from, to) },
      { read: this.screen.value, copy: (from, to) => this.screen.setValue(to, this.screen.value(from)) },
    ];
    const repeated = this.columns.flatMap(({ first }, index) => (first < index ? [{ from: first, to: index }] : []));
    const copies = repeated.flatMap((pair) => parts.map((part) => ({ ...pair, ...part, held: spelt(part.read(pair.to)) })));
    this.#copies = copies.filter(({ from, read, held }) => spelt(read(from)) === held);
  }

  /** A repeated translation gets what the first one gets, until the rater gives it something else. */
  #updateCopies() {
    this.#copies = this.#copies.filter(({ from, to, read, held }) => [held, spelt(read(from))].includes(spelt(read(to))));
    const stale = this.#copies.filter(({ from, to, read }) => spelt(read(from)) !== spelt(read(to)));
    for (const { from, to, copy } of stale) copy(from, to);
    for (const copy of this.#copies) copy.held = spelt(copy.read(copy.to));
    if (stale.length) this.show();
  }
}
