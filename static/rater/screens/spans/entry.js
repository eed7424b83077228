// An error in words, for the list under its translation.
import { config, element, say } from "../../page.js";
import { inLanguage } from "../../texts.js";
import { letter } from "../rows.js";
import { button, isOwnMark } from "./controls.js";

const LABELS = new Map(config.options.categories);
const letters = (errors) => errors.map(({ column }) => letter(column)).sort();

/** The error's words in `text`, or what it is if it has no place. */
export function quote(error, text) {
  if (error.start !== null) return inLanguage("q", {}, error.side, text.slice(error.start, error.end));
  return isOwnMark(error) ? element("i", { dir: "auto" }, error.category) : element("i", {}, say("omission"));
}

/** `choose`, `share` and `drop` are what its buttons do. */
export function entry(error, errors, { choose, share, drop }) {
  const linked = errors.linked(error);
  const facts = [
    linked.length > 1 && [...new Set(letters(linked))].join("+"),
    error.side === "source" && say("in-source"),
    LABELS.get(error.category)?.split("/").at(-1),
    LABELS.size > 0 && error.severity && !error.category && say("no-category"),
  ];
  const severity = element("b", {}, say(error.severity ?? "unclassified"));
  const details = element("span", {}, ...facts.filter(Boolean).map((fact) => `${fact} · `), severity);
  const others = letters(errors.offers(error)).join(", ");
  const title = say("share-with", { others });
  return element(
    "li",
    { class: error.severity ?? "unclassified" },
    button({ title: say("change") }, choose, quote(error, errors.textOf(error)), " ", details),
    others ? button({ class: "share", "aria-label": title, title }, share, `+ ${others}`) : null,
    button({ "aria-label": say("remove"), title: say("remove") }, drop, "×"),
  );
}
