// A score on each criterion for each translation. One criterion can be asked before the original
// is shown; its scores are then fixed, or seeing the original could change them.
import { config, element, say } from "../page.js";
import { scaleControl } from "../scale.js";
import { beside, candidateName, passage } from "../texts.js";
import { goTo, moveByArrows, rows } from "./rows.js";

const { first } = config.options;
const criteria = [...config.options.criteria].sort((a, b) => (b.key === first) - (a.key === first));

export const hidesSource = first !== null;

export function draw(item) {
  let revealed = !hidesSource;
  let isUnlocked = false; // In practice items, the first scores can be corrected too.
  const cells = item.candidates.flatMap((_, index) => criteria.map((criterion) => cell(index, criterion)));
  const isAsked = (criterion) => (revealed && isUnlocked) || (criterion.key === first) !== revealed;
  const asked = () => cells.filter(({ criterion }) => isAsked(criterion));
  const unscored = () => asked().find(({ control }) => control.value === null);
  const list = rows(item, "criteria", (index) =>
    element("div", { class: "cells" }, ...cells.filter((c) => c.index === index).map(({ node }) => node)),
  );
  const questions = element("p", { class: "questions" });
  const above = passage(item);
  const original = [...above.children];
  list.prepend(questions);

  function cell(index, criterion) {
    const name = `${candidateName(item, index)}, ${criterion.name}`;
    const next = () => goTo(asked()[asked().findIndex((other) => other.control === control) + 1]?.control);
    const control = scaleControl(scaleOf(criterion), name, next);
    const title = element("span", { "aria-hidden": true, dir: "auto" }, criterion.name);
    return { index, criterion, name, control, node: element("div", { class: "cell" }, title, control.node) };
  }

  function showStep() {
    above.replaceChildren(...(revealed ? original : cover()));
    questions.replaceChildren(...criteria.filter(isAsked).map(question));
    for (const { criterion, node } of cells) {
      node.classList.toggle("later", !revealed && !isAsked(criterion));
      for (const input of node.querySelectorAll("input")) input.disabled = !isAsked(criterion);
    }
  }

  function cover() {
    const button = element("button", {}, say("reveal"), " ", element("kbd", {}, "Enter"));
    button.addEventListener("click", () => reveal() || goTo(unscored().control));
    return [original[0], element("p", { class: "soft" }, say("covered", criteria[0])), button];
  }

  function reveal() {
    if (revealed || unscored()) return false;
    revealed = true;
    showStep();
    list.dispatchEvent(new Event("input", { bubbles: true }));
    goTo(asked()[0].control);
    return true;
  }

  list.addEventListener("keydown", (event) => event.key === "Enter" && reveal() && event.preventDefault());
  moveByArrows(list, () => asked().map(({ control }) => control));
  showStep();
  return {
    nodes: [beside(above, list)],
    read() {
      const scores = item.candidates.map(() => ({}));
      for (const { index, criterion, control } of cells) scores[index][criterion.key] = control.value;
      return { scores, revealed };
    },
    write(answer) {
      isUnlocked = Boolean(answer.unlocked || config.author);
      for (const { index, criterion, control } of cells) control.value = answer.scores?.[index]?.[criterion.key] ?? null;
      const hasFirst = cells.every(({ criterion, control }) => criterion.key !== first || control.value !== null);
      revealed = !hidesSource || (hasFirst && (answer.revealed ?? true));
      showStep();
    },
    focus: () => (unscored() ?? asked()[0]).control.focus({ preventScroll: true }),
    missing() {
      if (reveal()) return say("revealed");
      const open = unscored();
      goTo(open?.control);
      return open ? say("missing-score", { name: open.name, ...config.scale }) : null;
    },
  };
}

function question({ name, question }) {
  return element("span", { dir: "auto" }, element("b", {}, name), " ", question);
}

/** Spreads a criterion's labels. Where they would fall between a short scale's points, its ends. */
function scaleOf({ labels }) {
  const { low, high } = config.scale;
  if (!labels.length) return config.scale;
  const kept = high - low < 10 && (high - low) % (labels.length - 1) ? [labels[0], labels.at(-1)] : labels;
  const point = (index) => low + Math.round(((high - low) * index) / (kept.length - 1));
  return { low, high, labels: Object.fromEntries(kept.map((label, index) => [point(index), label])) };
}
