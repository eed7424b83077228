// Marks the words in which texts differ, by their longest common subsequence.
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

/** For each text, a fragment that shows it. A word is marked if most of the others lack it. */
export function withDifferences(texts, language) {
  const places = texts.map((text) => wordsOf(text, language));
  const words = places.map((own, side) => own.map(({ start, end }) => texts[side].slice(start, end)));
  const lacking = words.map((own) => own.map(() => texts.length - 1));
  for (let a = 0; a < texts.length; a++) {
    for (let b = a + 1; b < texts.length; b++) {
      align(words[a], words[b], (i, j) => {
        lacking[a][i]--;
        lacking[b][j]--;
      });
    }
  }
  return texts.map((text, side) => marked(text, places[side].filter((_, i) => lacking[side][i] >= texts.length / 2)));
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
