// Divides a text into words or letters. A placeholder is never divided.
import { placeholdersIn } from "../placeholders.js";

/** The `{start, end, blank}` of each word or grapheme, which keeps an emoji or an accented letter whole. */
export function unitsOf(text, language, granularity) {
  const segmenter = new Intl.Segmenter(language, { granularity });
  const units = [];
  let done = 0;
  for (const { start, end } of [...placeholdersIn(text, language), { start: text.length }]) {
    for (const { index, segment } of segmenter.segment(text.slice(done, start))) {
      units.push({ start: done + index, end: done + index + segment.length, blank: !segment.trim() });
    }
    if (end) units.push({ start, end, blank: false, isPlaceholder: true });
    done = end;
  }
  return units;
}

export const wordsOf = (text, language) => unitsOf(text, language, "word").filter(({ blank }) => !blank);
