// The errors marked in one item, and the list that shows them in words.
import { config, element, say } from "../../page.js";
import { inLanguage } from "../../texts.js";
import { overlap, samePlace, toCodePoints, toUtf16 } from "./units.js";

const SEVERITY_KEYS = { neutral: "u", minor: "n", major: "m", critical: "k" };
const LABELS = new Map(config.options.categories);

export const keyOf = (severity) => SEVERITY_KEYS[severity].toUpperCase();
export const severityFor = (letter) => config.options.severities.find((name) => SEVERITY_KEYS[name] === letter);
export const isDeletion = ({ key }) => key === "Delete" || key === "Backspace";

export function button(attributes, action, ...content) {
  const node = element("button", attributes, ...content);
  node.addEventListener("click", action);
  return node;
}

export class Errors {
  all = [];
  active = null;
  node = element("ul", { class: "errors", "aria-label": say("errors") });

  /** `texts` holds a `Markable` for each side. `choose` is called when an entry is clicked. */
  constructor(texts, choose) {
    Object.assign(this, { texts, choose });
  }

  /** The error at exactly this place, or else the shortest that a cursor or a click touches. */
  at(place) {
    const touched = this.all.filter((error) => error.side === place?.side && error.start !== null && overlap(error, place));
    const shortest = touched.sort((a, b) => a.end - a.start - (b.end - b.start))[0];
    return touched.find((error) => samePlace(error, place)) ?? (place?.drawn ? undefined : shortest);
  }

  add({ side, start, end }, fields) {
    this.all.push({ side, start, end, ...fields });
    if (start !== null) this.texts[side].rest({ start, end });
    return this.all.at(-1);
  }

  remove(error) {
    this.all = this.all.filter((other) => other !== error);
    if (this.active === error) this.active = null;
  }

  /** In reading order, so that the same errors give the same answer however they came about. */
  read() {
    const place = ({ start }) => start ?? Number.MAX_SAFE_INTEGER;
    const sorted = [...this.all].sort((a, b) => a.side.localeCompare(b.side) || place(a) - place(b) || a.end - b.end);
    return this.#converted(sorted, toCodePoints);
  }

  write(spans) {
    this.all = this.#converted(spans, toUtf16);
    this.active = null;
    this.show();
  }

  changed() {
    this.show();
    this.node.dispatchEvent(new Event("input", { bubbles: true }));
  }

  show() {
    for (const text of Object.values(this.texts)) text.show(this.all, this.active);
    this.node.replaceChildren(...this.all.map((error) => this.#entry(error)));
  }

  quote({ side, start, end }) {
    if (start === null) return element("i", {}, say("omission"));
    return inLanguage("q", {}, side, this.texts[side].text.slice(start, end));
  }

  #entry(error) {
    const facts = [error.side === "source" && say("in-source"), LABELS.get(error.category)?.split("/").at(-1)];
    const severity = element("b", {}, say(error.severity ?? "unclassified"));
    const details = element("span", {}, ...facts.filter(Boolean).map((fact) => `${fact} · `), severity);
    const drop = () => {
      this.remove(error);
      this.changed();
      this.texts.target.focus();
    };
    return element(
      "li",
      { class: error.severity ?? "unclassified" },
      button({ title: say("change") }, () => this.choose(error), this.quote(error), " ", details),
      button({ "aria-label": say("remove"), title: say("remove") }, drop, "×"),
    );
  }

  #converted(spans, convert) {
    return spans.map(({ side = "target", start = null, end = null, severity, category }) => {
      const offset = (at) => (at === null ? null : convert(this.texts[side].text, at));
      const span = { side, start: offset(start), end: offset(end), severity };
      return LABELS.size ? { ...span, category } : span;
    });
  }
}
