// How errors and differences appear on a text.
import { element } from "../../page.js";

const GRAVEST_LAST = ["neutral", "minor", "major", "critical"];

/** The element around a stretch of text that these errors cover. */
export function errorMark(errors) {
  const gravest = GRAVEST_LAST.findLast((severity) => errors.some((error) => error.severity === severity));
  const mark = element("mark", { class: gravest ?? "unclassified" });
  mark.classList.toggle("several", errors.length > 1);
  mark.classList.toggle("active", errors.some(({ isActive }) => isActive));
  return mark;
}

/** The places, with those that only spaces divide made one. */
export function joined(text, places) {
  const stretches = [];
  for (const { start, end } of places) {
    const last = stretches.at(-1);
    if (last && !text.slice(last.end, start).trim()) last.end = end;
    else stretches.push({ start, end });
  }
  return stretches;
}

/** 1 for each offset in the places or in the spaces between two of them. */
export function maskOf(text, places) {
  const mask = new Uint8Array(text.length);
  for (const { start, end } of joined(text, places)) mask.fill(1, start, end);
  return mask;
}
