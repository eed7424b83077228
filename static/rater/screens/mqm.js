// Errors in the translation or the original, each with a category and a severity.
//
// Neither is chosen beforehand, and "no errors" has to be said: else a second Enter would pass
// the next translation as flawless.
import { keepMarkInSight } from "../fit.js";
import { digitOf, letterOf } from "../keys.js";
import { config, element, say } from "../page.js";
import { beside, candidateName, passage } from "../texts.js";
import { button, Errors, isDeletion, severityFor } from "./spans/errors.js";
import { Markable } from "./spans/markable.js";
import { palette } from "./spans/palette.js";

const isComplete = ({ category, severity }) => Boolean(category && severity);
const isBlank = ({ category, severity }) => !category && (!severity || config.options.severities.length === 1);
const same = (a, b) => ["side", "start", "end", "category", "severity"].every((field) => a[field] === b[field]);

export function draw(item) {
  const name = candidateName(item, 0);
  const source = new Markable("source", item.source, say("markable", { name: say("source") }));
  const target = new Markable("target", item.candidates[0].text, say("markable", { name }));
  const errors = new Errors({ source, target }, edit);
  const choices = palette(set, () => remove(errors.active));
  const flawless = button({ class: "small flawless" }, toggleFlawless, say("flawless"), " ", element("kbd", {}, "0"));
  const hint = element("p", { class: "help" }, say(matchMedia("(pointer: coarse)").matches ? "mqm-touch" : "mqm-mouse"));
  const found = element("div", { class: "found" }, flawless, errors.node, hint);
  const card = element("section", { class: "card candidate marking" }, element("h2", {}, name), target.node, choices.node, found);
  const above = passage(item);
  above.classList.add("marking");
  above.querySelector(".sentence").replaceWith(source.node);
  let current = target;
  let isFlawless = false;

  function showChoices() {
    isFlawless &&= errors.all.length === 0;
    flawless.setAttribute("aria-pressed", isFlawless);
    choices.show(errors.active, errors.active && errors.quote(errors.active));
  }

  /** Open the palette for an error, or close it. An error that was left blank was not meant. */
  function edit(error) {
    if (errors.active && errors.active !== error && isBlank(errors.active)) errors.remove(errors.active);
    errors.active = error;
    errors.changed();
    current.focus();
    if (error) keepMarkInSight();
  }

  function create(place) {
    const [only, second] = config.options.severities;
    edit(errors.add(place, { category: null, severity: second ? null : only }));
  }

  function open(place) {
    const error = place.drawn ? undefined : errors.at(place);
    if (error) edit(error);
    else create(place);
  }

  function set(fields) {
    const error = Object.assign(errors.active, fields);
    if (!isComplete(error)) return edit(error);
    if (errors.all.some((other) => other !== error && same(other, error))) errors.remove(error);
    edit(null);
  }

  function remove(error) {
    errors.remove(error);
    edit(null);
  }

  function toggleFlawless() {
    isFlawless = !isFlawless;
    edit(null);
  }

  /** What a key does, or nothing if it is not one of this screen's. */
  function actionFor(event) {
    const { active } = errors;
    const { place } = current;
    const digit = digitOf(event);
    const severity = severityFor(letterOf(event));
    if (letterOf(event) === "s") return () => (current === source ? target : source).focus();
    if (active) {
      if (digit) return () => choices.type(digit);
      if (severity) return () => set({ severity });
      if (isDeletion(event)) return () => remove(active);
      if (event.key === "Escape") return () => edit(null);
    } else if (digit === "0") return toggleFlawless;
    else if (place && !event.repeat) {
      if (digit && choices.starts(digit)) return () => (create(place), choices.type(digit));
      if (severity) return () => (open(place), set({ severity }));
      if (isDeletion(event)) return () => remove(errors.at(place));
    }
    if (event.key === " " && event.target === current.node) return () => place && !active && open(place);
  }

  for (const [node, text, other, exit] of [[above, source, target, "ArrowDown"], [card, target, source, "ArrowUp"]]) {
    text.node.addEventListener("focus", () => (current = text));
    node.addEventListener("pick", ({ detail }) => open(detail));
    node.addEventListener("moved", () => errors.active && edit(null));
    node.addEventListener("leave", ({ detail }) => detail === exit && other.focus());
    node.addEventListener("keydown", (event) => {
      const action = actionFor(event);
      if (action) event.preventDefault();
      action?.();
    });
  }
  card.addEventListener("input", showChoices);
  errors.show();
  return {
    nodes: [beside(above, card)],
    read: () => ({ spans: [errors.all.length || isFlawless ? errors.read() : null] }),
    write({ spans }) {
      errors.write(spans?.[0] ?? []);
      isFlawless = spans?.[0]?.length === 0;
      showChoices();
    },
    focus: () => current.focus(),
    missing() {
      const unfinished = errors.all.find((error) => !isComplete(error));
      if (!unfinished) return errors.all.length || isFlawless ? null : say("missing-errors");
      edit(unfinished);
      return say(unfinished.category ? "missing-severity" : "missing-category");
    },
  };
}
