// The glossary's terms for an item's source. They stand on every screen.
import { config, element, say } from "./page.js";

// A longer note stands after all the terms, so that it does not push one of them out of sight.
const LONGEST_NOTE_IN_LINE = 40;
const isLong = (note) => note.length > LONGEST_NOTE_IN_LINE;

const word = (tag, side, text) => element(tag, { translate: "no", ...config.languages[side] }, text);

function words(tag, texts) {
  return texts.flatMap((text, index) => [index ? " / " : null, word(tag, "target", text)]);
}

function term({ source, targets, forbidden, note }) {
  return element(
    "li",
    {},
    word("span", "source", source),
    ": ",
    ...words("b", targets),
    forbidden.length ? element("span", { class: "forbidden" }, ` ${say("not-term")} `, ...words("s", forbidden)) : null,
    note && !isLong(note) ? element("span", { class: "soft" }, " (", element("bdi", {}, note), ")") : null,
  );
}

function longNote({ source, note }) {
  return element("li", { class: "soft definition" }, word("i", "source", source), ": ", element("bdi", {}, note));
}

/** Null if the item has none. */
export function termList(item) {
  if (!item.terms) return null;
  const attributes = { class: "terms", role: "group", "aria-label": say("terms"), tabindex: 0 };
  const lines = [...item.terms.map(term), ...item.terms.filter(({ note }) => isLong(note)).map(longNote)];
  return element("div", attributes, element("b", { "aria-hidden": true }, say("terms")), element("ul", {}, ...lines));
}
