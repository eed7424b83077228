// A document's other segments, each with its errors and scores, in the columns of the open one.
import { isolatePlaceholders } from "../../../placeholders.js";
import { Comparison } from "../../diff.js";
import { config, element, say } from "../../page.js";
import { inLanguage } from "../../texts.js";
import { letter } from "../rows.js";
import { quote } from "./entry.js";
import { errorMark, joined } from "./painting.js";
import { track } from "./track.js";
import { between, overlap, toUtf16 } from "./units.js";

let clicked = null;
for (const type of ["keydown", "click"]) addEventListener(type, () => (clicked = null), { capture: true });

/** The `column` and perhaps the `score` on which the rater clicked to open this item. It is told once. */
export function takeClick({ assignment }) {
  if (!clicked || clicked.assignment !== assignment) return {};
  const taken = clicked;
  clicked = null;
  return taken;
}

function painted(side, text, spans, differences) {
  const placed = spans.filter((span) => (span.side ?? "target") === side && span.start != null);
  const errors = placed.map(({ start, end, severity }) => ({ start: toUtf16(text, start), end: toUtf16(text, end), severity }));
  const stretches = joined(text, differences);
  const node = inLanguage("span", { class: `text ${side}`, "data-empty": say("empty") }, side);
  for (const place of between([0, text.length, ...[...errors, ...stretches].flatMap(({ start, end }) => [start, end])])) {
    const over = errors.filter((error) => overlap(error, place));
    const differs = stretches.some((stretch) => overlap(stretch, place));
    const piece = over.length ? errorMark(over) : element("span", differs ? { class: "differs" } : {});
    piece.append(text.slice(place.start, place.end));
    node.append(piece);
  }
  return isolatePlaceholders(node);
}

/** The score, or where there is none the number of errors. */
function verdict(answer, column) {
  if (answer?.flagged) return null;
  const spans = answer?.spans?.[column];
  const said = answer?.scores ? answer.scores[column] : spans && (spans.length ? say("error-count", { count: spans.length }) : say("flawless"));
  return said == null ? null : element("b", {}, `${said}`);
}

function cell(head, ...body) {
  return element("span", { class: "cell" }, element("span", { class: "head" }, ...head), ...body);
}

/** The contents of a segment's button. `number` and `status` are nodes. */
export function closedRow(item, answer, number, status, hasScores = false) {
  const texts = item.candidates.map(({ text }) => (item.whole ? "" : text));
  const comparison = new Comparison(texts, config.languages.target.lang);
  const cells = texts.map((text, column) => {
    const spans = answer?.spans?.[column] ?? [];
    const unplaced = spans.filter(({ start }) => start === null).map((span) => element("span", { class: `tag ${span.severity ?? "unclassified"}` }, quote(span)));
    const head = [element("span", { class: "letter" }, letter(column)), " ", verdict(answer, column), " "];
    const node = cell(head, item.whole ? null : painted("target", text, spans, comparison.differences(column)), unplaced.length ? element("span", {}, ...unplaced) : null);
    const note = (score) => (clicked ??= { assignment: item.assignment, column, score });
    if (hasScores && !item.whole && !answer?.flagged) node.append(track(answer?.scores?.[column], note));
    node.addEventListener("click", () => note());
    return node;
  });
  const side = item.source == null ? "target" : "source";
  const inSource = (answer?.spans ?? []).flatMap((spans) => spans ?? []).filter((span) => span.side === "source");
  const original = item.whole ? element("b", {}, say("whole")) : painted(side, item.source ?? item.reference ?? "", inSource, []);
  const row = element("span", { class: "closed marking" }, cell([number, " ", status, " "], original), ...cells);
  row.style.setProperty("--columns", texts.length);
  return row;
}
