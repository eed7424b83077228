// Error spans, then a score. Choosing a place again makes its error major, then takes it away.
import { digitOf, letterOf } from "../keys.js";
import { config, element, say } from "../page.js";
import { scaleControl } from "../scale.js";
import { Board } from "./spans/board.js";
import { closedRow as plainRow } from "./spans/closed.js";
import { button, commandOf, hint, isDeletion, ownMarkButtons, ownMarkFor, severityFor } from "./spans/controls.js";
import { NOWHERE } from "./spans/errors.js";

export const closedRow = (item, answer, number, status) => plainRow(item, answer, number, status, true);

export function draw(item) {
  const board = new Board(item, {
    choose: (error) => mark(error, error.severity === "minor" ? "major" : "minor"),
    isAnswered: (column) => controls[column].value !== null,
    value: (column) => controls[column].value,
    setValue: (column, score) => (controls[column].value = score),
  });
  const { errors, columns } = board;
  const controls = columns.map(({ name }) => scaleControl(config.scale, name, () => board.moveOn()));
  const help = hint("esa", board.isSeveral);

  /** Gives the error a severity, or takes it away. */
  function mark(error, severity) {
    const linked = errors.linked(error);
    if (severity) for (const each of linked) each.severity = severity;
    else errors.remove(...linked);
    board.latest = severity ? error : null;
    board.changed();
    board.target.focus();
  }

  function cycle(error, create) {
    mark(error ?? create(), error ? { minor: "major" }[error.severity] : "minor");
  }

  const at = (place) => errors.at(board.current, place);
  const cycleAt = (place) => cycle(at(place), () => board.add(place));
  const cycleUnplaced = (category) => cycle(errors.unplaced(board.current, category), () => board.add(NOWHERE, { category }));

  function markInAll(place, error = at(place)) {
    error ??= board.add(place, { severity: "minor" });
    errors.share(error);
    mark(error, error.severity);
  }

  function pick(place) {
    const error = at(place);
    const isInAll = error && errors.offers(error).length === 0;
    if (place.inAll && !isInAll) markInAll(place);
    else cycleAt(place);
  }

  function onKeyInText(event) {
    const { place } = board.target;
    const severity = severityFor(letterOf(event));
    if (digitOf(event)) {
      event.preventDefault();
      controls[board.current].type(digitOf(event));
    } else if (event.key === " " || severity || isDeletion(event)) {
      event.preventDefault();
      if (!place || event.repeat) return;
      if (event.key === " ") cycleAt(place);
      else mark(at(place) ?? board.add(place), severity);
    }
  }

  function onKeyInCard(event) {
    const command = commandOf(event);
    const { place } = board.target;
    if (letterOf(event) === "o") cycleUnplaced();
    else if (ownMarkFor(command)) cycleUnplaced(ownMarkFor(command));
    else if (command !== "a" || !board.isSeveral) return;
    else if (errors.all.includes(board.latest)) markInAll(place, board.latest);
    else if (place) markInAll(place);
    event.preventDefault();
  }

  columns.forEach(({ card, target, list }, column) => {
    const omission = button({ class: "small" }, () => cycleUnplaced(), say("add-omission"), " ", element("kbd", {}, "O"));
    const found = element("div", { class: "found" }, omission, ...ownMarkButtons(cycleUnplaced), list, board.isSeveral ? null : help);
    card.append(found, controls[column].node);
    card.addEventListener("keydown", onKeyInCard);
    target.node.addEventListener("keydown", onKeyInText);
    target.node.addEventListener("pick", ({ detail }) => pick(detail));
  });
  if (board.isSeveral) board.node.append(help);
  board.write();
  return {
    nodes: [board.node],
    read: () => ({ scores: controls.map(({ value }) => value), spans: columns.map((_, column) => errors.read(column)) }),
    write({ scores, spans }) {
      controls.forEach((control, column) => (control.value = scores?.[column] ?? null));
      board.write(spans);
    },
    focus() {
      board.arrive();
      board.target.focus();
    },
    missing() {
      const column = board.unanswered();
      if (column === undefined) return null;
      controls[column].node.scrollIntoView({ block: "nearest" });
      controls[column].focus();
      return say("missing-score", { name: columns[column].name, ...config.scale });
    },
  };
}
