// Finds the words that texts share and those in which they differ, by their longest common subsequence.
import { element } from "./page.js";
import { wordsOf } from "./words.js";

/**
 * The length of the longest subsequence that `a` shares with each start of `b`, from the empty one.
 * A row of the usual table is held in the bits of one integer (Hyyrö 2004).
 */
function sharedLengths(a, b) {
  const places = new Map();
  b.forEach((word, index) => places.set(word, (places.get(word) ?? 0n) | (1n << BigInt(index))));
  const ones = (1n << BigInt(b.length)) - 1n;
  let row = ones;
  for (const word of a) {
    const matches = row & (places.get(word) ?? 0n);
    if (matches) row = ((row + matches) | (row - matches)) & ones;
  }
  const lengths = [0];
  for (const bit of [...row.toString(2).padStart(b.length, "0")].reverse()) lengths.push(lengths.at(-1) + (bit === "0"));
  return lengths;
}

/** Calls `found` with the indices of each pair of shared words. Halving needs no table (Hirschberg 1975). */
function align(a, b, found, i = 0, j = 0) {
  let same = 0;
  for (; same < a.length && a[same] === b[same]; same++) found(i + same, j + same);
  [a, b, i, j] = [a.slice(same), b.slice(same), i + same, j + same];
  if (a.length === 1 && b.includes(a[0])) found(i, j + b.indexOf(a[0]));
  if (a.length <= 1 || !b.length) return;
  const half = a.length >> 1;
  const before = sharedLengths(a.slice(0, half), b);
  const after = sharedLengths(a.slice(half).reverse(), [...b].reverse());
  const totals = before.map((length, cut) => length + after[b.length - cut]);
  const cut = totals.indexOf(totals.reduce((most, total) => Math.max(most, total)));
  align(a.slice(0, half), b.slice(0, cut), found, i, j);
  align(a.slice(half), b.slice(cut), found, i + half, j + cut);
}

/** Several translations of one source, aligned word by word. */
export class Comparison {
  constructor(texts, language) {
    this.texts = texts;
    this.places = texts.map((text) => wordsOf(text, language));
    this.words = this.places.map((own, side) => own.map(({ start, end }) => texts[side].slice(start, end)));
    // partners[a][b] leads from a word's index in text a to the same word's in text b.
    this.partners = texts.map(() => texts.map(() => new Map()));
    for (let a = 0; a < texts.length; a++) {
      for (let b = a + 1; b < texts.length; b++) {
        align(this.words[a], this.words[b], (i, j) => {
          this.partners[a][b].set(i, j);
          this.partners[b][a].set(j, i);
        });
      }
    }
  }

  /** The places of a text's words that most of the others lack. */
  differences(side) {
    const count = this.texts.length;
    const lacking = (index) => count - 1 - this.partners[side].filter((partners) => partners.has(index)).length;
    return this.places[side].filter((_, index) => lacking(index) >= count / 2);
  }

  /** Where the words at a place of one text stand in another, or null if it does not have them. */
  twin(from, { start, end }, to) {
    if (this.texts[from] === this.texts[to]) return { start, end };
    const first = this.places[from].findIndex((word) => word.end > start);
    const last = this.places[from].findLastIndex((word) => word.start < end);
    if (first < 0 || last < first) return null;
    const phrase = this.words[from].slice(first, last + 1);
    const [own, others] = [from, to].map((side) => occurrences(phrase, this.words[side]));
    const aligned = this.partners[from][to].get(first);
    // Words that have moved are not aligned, but there is no doubt if each text has them once.
    const found = others.includes(aligned) ? aligned : own.length === 1 && others.length === 1 ? others[0] : null;
    if (found === null) return null;
    const shift = this.places[to][found].start - this.places[from][first].start;
    const twin = { start: start + shift, end: end + shift };
    return this.texts[to].slice(twin.start, twin.end) === this.texts[from].slice(start, end) ? twin : null;
  }
}

function occurrences(phrase, words) {
  return [...words.keys()].filter((at) => phrase.every((word, index) => words[at + index] === word));
}

/** For each text, a fragment that shows it with its differences marked. */
export function withDifferences(texts, language) {
  const comparison = new Comparison(texts, language);
  return texts.map((text, side) => marked(text, comparison.differences(side)));
}

function marked(text, places) {
  const fragment = new DocumentFragment();
  let done = 0;
  for (const { start, end } of places) {
    fragment.append(text.slice(done, start), element("mark", {}, text.slice(start, end)));
    done = end;
  }
  fragment.append(text.slice(done));
  return fragment;
}
