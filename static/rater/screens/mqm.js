// Errors in a translation or the original, each with a category and a severity.
//
// Neither is chosen beforehand, and "no errors" has to be said: else a second Enter would pass
// the next translation as flawless. Likewise, suggestions are no answer until the rater was in their column.
import { keepMarkInSight } from "../fit.js";
import { digitOf, letterOf } from "../keys.js";
import { config, element, say } from "../page.js";
import { awaitsVisit, noteVisit } from "../suggestions.js";
import { Board } from "./spans/board.js";
import { button, commandOf, hint, isDeletion, isOwnMark, ownMarkButtons, ownMarkFor, severityFor } from "./spans/controls.js";
import { quote } from "./spans/entry.js";
import { isSame, NOWHERE } from "./spans/errors.js";
import { palette } from "./spans/palette.js";
import { sharing } from "./spans/sharing.js";

export { closedRow } from "./spans/closed.js";

const { severities } = config.options;
const isComplete = ({ category, severity }) => Boolean(category && severity);
const isBlank = (error) => (isOwnMark(error) ? !error.severity : !error.category && (!error.severity || severities.length === 1));

export function draw(item) {
  const flawless = item.candidates.map(() => false);
  const screen = {
    choose: edit,
    isAnswered: (column) => !awaitsVisit(item, column) && (errors.of(column).length ? errors.of(column).every(isComplete) : flawless[column]),
    value: (column) => flawless[column] && errors.of(column).length === 0,
    setValue: (column, isFlawless) => (flawless[column] = isFlawless),
  };
  const board = new Board(item, screen, { marksSource: true });
  const { errors, columns, source } = board;
  const where = board.isSeveral ? sharing(board, edit) : null;
  const choices = palette(set, () => remove(board.active), where?.node);
  const help = hint("mqm", board.isSeveral);
  const noErrors = columns.map(() => button({ class: "small flawless" }, toggleFlawless, say("flawless"), " ", element("kbd", {}, "0")));
  let isInSource = false;

  const text = () => (isInSource ? source : board.target);
  const at = (place) => errors.at(board.current, place);

  function showChoices() {
    const { active } = board;
    noErrors.forEach((node, column) => node.setAttribute("aria-pressed", (flawless[column] = screen.value(column))));
    choices.show(active, active && quote(active, errors.textOf(active)));
    where?.show(active);
  }

  /** Open the palette for an error, or close it. An error that was left blank was not meant. */
  function edit(error) {
    const left = errors.linked(board.active);
    if (!left.includes(error)) errors.remove(...left.filter(isBlank));
    board.active = error;
    if (error) [board.latest, board.current] = [error, error.column];
    board.changed();
    text().focus();
    if (error) keepMarkInSight();
  }

  function create(place, category = null) {
    edit(board.add(place, { category, severity: severities.length > 1 ? null : severities[0] }));
  }

  function open(place) {
    const error = place.drawn ? undefined : at(place);
    if (error) edit(error);
    else create(place);
  }

  function openOwnMark(name) {
    const error = errors.unplaced(board.current, name);
    if (error) return edit(error);
    create(NOWHERE, name);
    if (isComplete(board.active)) edit(null);
  }

  function share(error) {
    errors.share(error);
    edit(board.active);
  }

  function set(fields) {
    const linked = errors.linked(board.active).map((error) => Object.assign(error, fields));
    if (!isComplete(board.active)) return edit(board.active);
    errors.remove(...linked.filter((error) => errors.all.some((other) => other !== error && isSame(other, error))));
    edit(null);
  }

  function remove(error) {
    errors.remove(...errors.linked(error));
    edit(null);
  }

  function toggleFlawless() {
    flawless[board.current] = !flawless[board.current];
    edit(null);
  }

  /** The latest error or the one under the cursor goes into all translations, and else a new one does. */
  function markInAll(place) {
    const error = errors.all.includes(board.latest) ? board.latest : at(place);
    if (!error && place) create(place);
    if (error || place) share(error ?? board.active);
  }

  /** What a key does, or nothing if it is not one of this screen's. */
  function actionFor(event) {
    const { active } = board;
    const { place } = text();
    const digit = digitOf(event);
    const command = commandOf(event);
    const severity = severityFor(letterOf(event));
    if (letterOf(event) === "s") return () => (isInSource ? board.target : source).focus();
    if (ownMarkFor(command)) return () => openOwnMark(ownMarkFor(command));
    if (command === "a" && where) return active ? where.toggleAll : () => markInAll(place);
    if (active) {
      if (digit) return () => isOwnMark(active) || choices.type(digit);
      if (severity) return () => set({ severity });
      if (isDeletion(event)) return () => remove(active);
      if (event.key === "Escape") return () => edit(null);
    } else if (digit === "0") return () => (toggleFlawless(), flawless[board.current] && board.moveOn());
    else if (place && !event.repeat) {
      if (digit && choices.starts(digit)) return () => (create(place), choices.type(digit));
      if (severity) return () => (open(place), set({ severity }));
      if (isDeletion(event)) return () => remove(at(place));
    }
    if (event.key === " " && event.target === text().node) return () => place && !active && open(place);
  }

  function onKey(event) {
    if (event.target.closest("audio, video")) return;
    const action = actionFor(event);
    if (action) event.preventDefault();
    action?.();
  }

  /** The palette closes when the rater leaves its translation, but not under a mouse that is selecting. */
  function enter(column) {
    isInSource = false;
    if (board.active && board.active.column !== column && !board.node.matches(":active")) edit(null);
  }

  columns.forEach(({ card, target, list }, column) => {
    const found = element("div", { class: "found" }, noErrors[column], ...ownMarkButtons(openOwnMark), list, board.isSeveral ? null : help);
    card.append(found);
    target.node.addEventListener("focus", () => enter(column));
    card.addEventListener("focusin", () => noteVisit(item, column));
    card.addEventListener("leave", ({ detail }) => detail === "ArrowUp" && source.focus());
  });
  if (board.isSeveral) board.node.append(choices.node, help);
  else board.target.node.after(choices.node);
  source.node.addEventListener("focus", () => (isInSource = true));
  source.node.addEventListener("leave", ({ detail }) => detail === "ArrowDown" && board.target.focus());
  board.node.addEventListener("pick", ({ detail }) => (open(detail), detail.inAll && share(board.active)));
  board.node.addEventListener("moved", () => board.active && edit(null));
  board.node.addEventListener("keydown", onKey);
  board.node.addEventListener("input", showChoices);
  board.write();
  return {
    nodes: [board.node],
    read: () => ({ spans: columns.map((_, column) => (errors.of(column).length || flawless[column] ? errors.read(column) : null)) }),
    write({ spans }) {
      columns.forEach((_, column) => (flawless[column] = spans?.[column]?.length === 0));
      board.write(spans);
      showChoices();
    },
    focus() {
      board.arrive();
      text().focus();
    },
    missing() {
      const unfinished = errors.all.find((error) => !isComplete(error));
      if (unfinished) {
        edit(unfinished);
        return say(unfinished.category ? "missing-severity" : "missing-category");
      }
      const column = board.unanswered();
      if (column === undefined) return null;
      if (!board.isSeveral) return say("missing-errors");
      board.goTo(column);
      return `${columns[column].name}: ${say(errors.of(column).length ? "suggested" : "missing-errors")}`;
    },
  };
}
