// Says above an item what is special about its answer, and offers the rater's choices.
import { hasRevealed } from "./entries.js";
import { byId, config, element, say } from "./page.js";
import { candidateName, inLanguage } from "./texts.js";

const CRITERIA = new Map(config.options.criteria?.map(({ key, name }) => [key, name]));
const CATEGORIES = new Map(config.options.categories);
let shown = "";

const quoted = (tag, side, text) => inLanguage(tag, { class: "text" }, side, text);

function scoreInWords(score) {
  if (score === null || typeof score !== "object") return `${score ?? "–"}`;
  return Object.entries(score).map(([key, value]) => `${CRITERIA.get(key) ?? ""} ${value ?? "–"}`).join(", ");
}

function errorInWords(item, index, { side, start, end, severity, category }) {
  const text = side === "source" ? item.source : item.candidates[index].text;
  const unplaced = config.options.marks?.includes(category) ? element("bdi", {}, category) : say("omission");
  const place = start === null ? unplaced : element("q", {}, quoted("span", side, [...text].slice(start, end).join("")));
  const facts = [CATEGORIES.get(category), say(severity ?? "unclassified")].filter(Boolean);
  return [place, ` · ${facts.join(" · ")}`];
}

/** The lines that tell one answer from another, for any protocol. */
function inWords(item, { flagged, scores, spans, edited, comment }) {
  const lines = flagged ? [[element("b", {}, say("flagged"))]] : [];
  item.candidates.forEach((_, index) => {
    const name = item.candidates.length > 1 ? `${candidateName(item, index)}: ` : "";
    if (scores) lines.push([name, element("b", {}, scoreInWords(scores[index]))]);
    if (!spans?.[index] || !config.options.severities) return;
    lines.push(...spans[index].map((span) => [scores ? "" : name, ...errorInWords(item, index, span)]));
    if (!spans[index].length) lines.push([scores ? "" : name, say("flawless")]);
  });
  if (edited) lines.push([quoted("p", "target", edited)]);
  if (comment) lines.push([say("commented"), " ", element("bdi", { class: "text" }, comment)]);
  return element("ul", {}, ...lines.map((line) => element("li", {}, ...line)));
}

/** The window gets the event `choice`, with the button's phrase. */
function button(phrase) {
  const node = element("button", { class: "small" }, say(phrase));
  node.addEventListener("click", ({ detail }) => {
    // The second click of a double click could decide the next conflict unread.
    if (detail < 2) dispatchEvent(new CustomEvent("choice", { detail: phrase }));
  });
  return node;
}

function version(title, item, answer, choice) {
  return element("section", {}, element("h2", {}, say(title)), inWords(item, answer), choice);
}

function contents(item, entry, isClosed, news) {
  const sentence = (...phrases) => element("p", {}, phrases.map((phrase) => say(phrase)).join(" "));
  if (entry?.state === "conflict") {
    const saved = version("saved-version", item, item.answer ?? {}, button("keep-saved"));
    const own = version("own-version", item, entry.answer, isClosed ? null : button("keep-own"));
    return [sentence("two-answers", isClosed ? "read-only" : "choose"), element("div", { class: "versions" }, saved, own)];
  }
  if (entry?.state === "unsent") return [sentence("on-its-way")];
  if (entry?.state === "refused") return [sentence("read-only", "kept-refused"), button("discard")];
  if (isClosed) return entry ? [sentence("read-only", "kept-draft"), button("discard")] : [sentence("read-only")];
  // Only for a draft that was found, or the controls would move at the first keystroke.
  if (entry && news === "draft") {
    // Starting anew would let the rater score fluency with the source in mind.
    const isFinal = config.options.first && hasRevealed(entry.answer) && !hasRevealed(item.answer);
    return isFinal ? [sentence("kept-draft")] : [sentence("kept-draft"), button("discard")];
  }
  return news === "answered" ? [sentence("answered-elsewhere")] : [];
}

export function showNotice(item, entry, isClosed, news) {
  const notice = element("div", {}, ...contents(item, entry, isClosed, news));
  if (notice.innerHTML === shown) return; // A button must not be replaced while it is being pressed.
  shown = notice.innerHTML;
  byId("notice").replaceChildren(...notice.children);
  byId("notice").hidden = !shown;
}
