// The glossary's terms for an item's source. They stand on every screen.
import { config, element, say } from "./page.js";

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
    note ? element("span", { class: "soft" }, " (", element("bdi", {}, note), ")") : null,
  );
}

/** Null if the item has none. */
export function termList(item) {
  if (!item.terms) return null;
  const attributes = { class: "terms", role: "group", "aria-label": say("terms"), tabindex: 0 };
  return element("div", attributes, element("b", { "aria-hidden": true }, say("terms")), element("ul", {}, ...item.terms.map(term)));
}
