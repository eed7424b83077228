// Places in a text. A place is `{start, end}` in UTF-16 units, as browsers count; the server counts
// code points, so places are converted on their way in and out.

export const toCodePoints = (text, offset) => [...text.slice(0, offset)].length;
export const toUtf16 = (text, offset) => [...text].slice(0, offset).join("").length;

export const overlap = (a, b) => a.start < b.end && b.start < a.end;
export const samePlace = (a, b) => a.start === b.start && a.end === b.end;
export const hull = (a, b) => ({ start: Math.min(a.start, b.start), end: Math.max(a.end, b.end) });

/** Widens a place to whole graphemes, and drops the spaces at its ends unless they are all it has. */
export function tidied(place, graphemes) {
  const touched = graphemes.filter((grapheme) => overlap(grapheme, place));
  const kept = touched.some(({ blank }) => !blank) ? touched.filter(({ blank }) => !blank) : touched;
  return kept.length && place.start < place.end ? hull(kept[0], kept.at(-1)) : null;
}

/** The browser's selection, as far as it lies in the node; null if none of it does. */
export function selectionIn(node) {
  const selection = getSelection();
  if (selection.isCollapsed || !selection.getRangeAt(0).intersectsNode(node)) return null;
  const range = selection.getRangeAt(0);
  const offsetOf = (container, offset, outside) => {
    if (!node.contains(container)) return outside;
    const before = new Range();
    before.setStart(node, 0);
    before.setEnd(container, offset);
    return before.toString().length;
  };
  return {
    start: offsetOf(range.startContainer, range.startOffset, 0),
    end: offsetOf(range.endContainer, range.endOffset, node.textContent.length),
  };
}

/** The places between these offsets. */
export function between(offsets) {
  const cuts = [...new Set(offsets)].sort((a, b) => a - b);
  return cuts.slice(1).map((end, index) => ({ start: cuts[index], end }));
}
