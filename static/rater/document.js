// Document mode: the other segments of the document stand above and below the one being rated.
import { entryOf, hasRevealed, learn } from "./entries.js";
import { byId, config, element, say } from "./page.js";
import { scaleControl } from "./scale.js";
import { candidateName, inLanguage } from "./texts.js";

const { closedRow, hidesSource } = await import(config.screen);
const { standIn } = config.hasMediaOrNotes ? await import("./media.js") : {};

let items = [];
let rows = [];
let doneHere = 0; // How many answers the rater had, as far as `items` shows.
const indexOf = (item) => items.findIndex(({ assignment }) => assignment === item.assignment);

function text(side, content) {
  return inLanguage("span", { class: `text ${side}` }, side, content);
}

function cells(item, answer) {
  if (item.whole) return [element("b", {}, say("whole"))];
  const above = hidesSource && !hasRevealed(item.answer) ? null : (item.source ?? item.reference);
  const targets = item.candidates.map((candidate) => text("target", answer?.edited || candidate.text));
  if (targets.length > 1) targets.forEach((target, index) => (target.dataset.label = String.fromCharCode(65 + index)));
  return [above == null ? null : text(item.source == null ? "target" : "source", above), ...targets];
}

function status({ answer }, withScores) {
  if (!answer) return "";
  if (answer.flagged) return say("flagged");
  const plain = withScores && answer.scores?.every((score) => typeof score === "number");
  return `✓ ${plain ? answer.scores.join(" · ") : ""}`;
}

function row(item, index) {
  const entry = entryOf(item.assignment);
  const answer = entry?.answer ?? item.answer;
  const inColumns = closedRow && item.candidates.length > 1;
  const number = element("span", { class: "soft" }, item.whole ? "" : `${index + 1}`);
  const state = element("span", { class: entry ? "status unsaved" : "status" }, entry ? say(entry.state) : status(item, !inColumns));
  const button = element("button", { class: "segment" });
  if (inColumns) button.append(closedRow(item, answer, number, state));
  else button.append(number, element("span", { class: "sides" }, ...cells(item, answer)), state);
  if (item.media && !item.source.trim()) button.querySelector(".text.source")?.append(standIn(item, items));
  button.addEventListener("click", () => dispatchEvent(new CustomEvent("chosen", { detail: item.assignment })));
  return button;
}

function redraw(index) {
  const stale = rows[index];
  rows[index] = row(items[index], index);
  stale.replaceWith(rows[index]);
}

async function load(item, done, server) {
  if (indexOf(item) >= 0 && done <= doneHere) return;
  items = await server.page(item.assignment);
  rows = items.map(row);
  doneHere = done;
  items.filter(({ assignment }) => entryOf(assignment)).forEach(learn);
}

export const sheet = {
  /** Lays the document out around this item. It is fetched if it is new, or was worked on elsewhere. */
  async surround(item, done, server) {
    await load(item, done, server);
    const segments = items.filter(({ whole }) => !whole).length;
    byId("stage").style.setProperty("--place", segments > 1 ? `" · ${indexOf(item) + 1} / ${segments}"` : "none");
    byId("above").replaceChildren(...rows.slice(0, indexOf(item)));
    byId("below").replaceChildren(...rows.slice(indexOf(item) + 1));
  },

  async refresh(server) {
    for (const item of await server.page(items[0].assignment)) {
      if (item.revision > items[indexOf(item)]?.revision) learn(item);
    }
  },

  /** The next segment without an answer. The score for the whole comes only after all of them. */
  async following(item, done, server) {
    await load(item, done, server);
    return items.slice(indexOf(item) + 1).find(({ answer, whole }) => !answer && !whole);
  },

  beside: (item, step) => items[indexOf(item) + step],
  /** The number of the rater's first answer in this document, if there is one. */
  firstNumber: () => items.flatMap(({ number }) => number ?? []).sort((a, b) => a - b)[0],
};

addEventListener("saved", ({ detail }) => {
  const index = indexOf(detail);
  if (index < 0 || detail.revision <= items[index].revision) return;
  if (detail.number === doneHere + 1) doneHere++;
  Object.assign(items[index], detail);
  redraw(index);
});
addEventListener("entry", ({ detail }) => {
  const index = indexOf({ assignment: detail });
  if (index >= 0) redraw(index);
});

export function drawWhole(item) {
  const names = item.candidates.map((_, index) => candidateName({ ...item, source: items[0].source ?? items[0].reference }, index));
  const controls = names.map((name, index) =>
    scaleControl(config.documentScale, name, () => controls[(index + 1) % controls.length].focus()),
  );
  const cards = names.map((name, index) =>
    element("section", { class: "card candidate" }, element("h2", {}, name), controls[index].node),
  );
  const question = element("p", { class: "whole" }, say("whole-question", config.documentScale));
  const candidates = element("div", { class: "candidates" }, ...cards);
  candidates.style.setProperty("--columns", cards.length);
  const firstUnscored = () => controls.findIndex(({ value }) => value === null);
  const focus = () => controls[Math.max(0, firstUnscored())].focus({ preventScroll: true });
  candidates.addEventListener("keydown", (event) => {
    // As in the document's segments, Enter leads from one column to the next.
    const isScored = controls.some(({ node, value }) => value !== null && node.contains(event.target));
    if (!closedRow || event.key !== "Enter" || !isScored || firstUnscored() < 0 || candidates.closest(".flagged")) return;
    event.preventDefault();
    focus();
  });
  return {
    nodes: [question, candidates],
    read: () => ({ scores: controls.map(({ value }) => value) }),
    write: ({ scores }) => controls.forEach((control, index) => (control.value = scores?.[index] ?? null)),
    focus,
    missing() {
      if (firstUnscored() < 0) return null;
      focus();
      return say("missing-score", { name: names[firstUnscored()], ...config.documentScale });
    },
  };
}
