// The errors marked in one item's translations. Each belongs to a `column`, also if it lies in the source.
//
// An error that was marked in several translations at once is one error in each, with the same `link`.
// They change together for as long as the item is open. The link is no part of the answer.
import { config } from "../../page.js";
import { overlap, samePlace, toCodePoints, toUtf16 } from "./units.js";

export const NOWHERE = { side: "target", start: null, end: null };

const isAlike = (a, b) => a.side === b.side && samePlace(a, b) && (a.category ?? null) === (b.category ?? null);
export const isSame = (a, b) => a.column === b.column && isAlike(a, b) && a.severity === b.severity;

export class Errors {
  all = [];

  constructor(source, comparison) {
    Object.assign(this, { source, comparison });
  }

  of(column) {
    return this.all.filter((error) => error.column === column);
  }

  textOf({ side, column }) {
    return side === "source" ? this.source : this.comparison.texts[column];
  }

  /** The error at exactly this place, or else the shortest that a cursor or a click touches. */
  at(column, place) {
    const touched = this.of(column).filter((error) => error.side === place?.side && error.start !== null && overlap(error, place));
    const shortest = touched.sort((a, b) => a.end - a.start - (b.end - b.start))[0];
    return touched.find((error) => samePlace(error, place)) ?? (place?.drawn ? undefined : shortest);
  }

  /** One of the campaign's own marks, or without a name ESA's omission. */
  unplaced(column, category) {
    return this.of(column).find((error) => isAlike(error, { ...NOWHERE, category }));
  }

  add(column, { side, start, end }, fields) {
    this.all.push({ column, side, start, end, ...fields });
    return this.all.at(-1);
  }

  remove(...errors) {
    this.all = this.all.filter((error) => !errors.includes(error));
  }

  /** The error, and those that change with it. */
  linked(error) {
    return this.all.filter((other) => other === error || (other.link && other.link === error?.link));
  }

  /** What the error would be in each other translation that has its words. */
  twins(error) {
    return this.comparison.texts.flatMap((_, column) => {
      if (column === error.column) return [];
      const isShared = error.side === "source" || error.start === null;
      const place = isShared ? error : this.comparison.twin(error.column, error, column);
      return place ? [{ ...error, column, start: place.start, end: place.end }] : [];
    });
  }

  /** Those of its twins that are not marked yet. */
  offers(error) {
    return this.twins(error).filter((twin) => !this.all.some((other) => isSame(other, twin)));
  }

  /** Marks the error in other translations too. One that is there already takes its severity. */
  share(error, twins = this.twins(error)) {
    error.link ??= Symbol();
    for (const twin of twins) {
      const present = this.of(twin.column).find((other) => isAlike(other, twin));
      if (present) Object.assign(present, { severity: error.severity, link: error.link });
      else this.all.push({ ...twin, link: error.link });
    }
  }

  /** Gives a translation the errors of an identical one, in place of its own. */
  copy(from, to) {
    this.remove(...this.of(to));
    this.all.push(...this.of(from).map((error) => ({ ...error, column: to })));
  }

  /** In reading order, so that the same errors give the same answer however they came about. */
  read(column) {
    const place = ({ start }) => start ?? Number.MAX_SAFE_INTEGER;
    const sorted = this.of(column).sort((a, b) => a.side.localeCompare(b.side) || place(a) - place(b) || a.end - b.end);
    return sorted.map((error) => this.#converted(error, column, toCodePoints));
  }

  /** Takes a list of spans, or nothing, for each translation. */
  write(spans) {
    this.all = this.comparison.texts.flatMap((_, column) =>
      (spans?.[column] ?? []).map((span) => ({ column, ...this.#converted(span, column, toUtf16) })),
    );
  }

  #converted({ side = "target", start = null, end = null, severity, category }, column, convert) {
    const offset = (at) => (at === null ? null : convert(this.textOf({ side, column }), at));
    const span = { side, start: offset(start), end: offset(end), severity };
    return config.options.categories || category ? { ...span, category } : span;
  }
}
