// Error spans, then a score. Choosing a place again makes its error major, then takes it away.
import { digitOf, letterOf } from "../keys.js";
import { config, element, say } from "../page.js";
import { scaleControl } from "../scale.js";
import { beside, candidateName, passage } from "../texts.js";
import { button, Errors, isDeletion, severityFor } from "./spans/errors.js";
import { Markable } from "./spans/markable.js";

const NOWHERE = { side: "target", start: null, end: null };

export function draw(item) {
  const name = candidateName(item, 0);
  const target = new Markable("target", item.candidates[0].text, say("markable", { name }));
  const errors = new Errors({ target }, (error) => mark(error, error, error.severity === "minor" ? "major" : "minor"));
  const control = scaleControl(config.scale, name, () => {});
  const omission = button({ class: "small" }, cycleOmission, say("add-omission"), " ", element("kbd", {}, "O"));
  const card = element(
    "section",
    { class: "card candidate marking" },
    element("h2", {}, name),
    target.node,
    element("div", { class: "found" }, omission, errors.node, hint()),
    control.node,
  );

  function mark(place, error, severity) {
    if (!severity) errors.remove(error);
    else if (error) error.severity = severity;
    else errors.add(place, { severity });
    errors.changed();
    target.focus();
  }

  function cycle(place, error = errors.at(place)) {
    mark(place, error, error ? { minor: "major" }[error.severity] : "minor");
  }

  function cycleOmission() {
    cycle(NOWHERE, errors.all.find(({ start }) => start === null));
  }

  target.node.addEventListener("pick", ({ detail }) => cycle(detail));
  target.node.addEventListener("keydown", (event) => {
    const { place } = target;
    const severity = severityFor(letterOf(event));
    if (digitOf(event)) {
      event.preventDefault();
      control.type(digitOf(event));
    } else if (event.key === " " || severity || isDeletion(event)) {
      event.preventDefault();
      if (!place || event.repeat) return;
      if (event.key === " ") cycle(place);
      else mark(place, errors.at(place), severity);
    }
  });
  card.addEventListener("keydown", (event) => {
    if (letterOf(event) !== "o") return;
    event.preventDefault();
    cycleOmission();
  });
  errors.show();
  return {
    nodes: [beside(passage(item), card)],
    read: () => ({ scores: [control.value], spans: [errors.read()] }),
    write({ scores, spans }) {
      control.value = scores?.[0] ?? null;
      errors.write(spans?.[0] ?? []);
    },
    focus: () => target.focus(),
    missing() {
      if (control.value !== null) return null;
      control.node.scrollIntoView({ block: "nearest" });
      control.focus();
      return say("missing-score", { name, ...config.scale });
    },
  };
}

function hint() {
  return element("p", { class: "help" }, say(matchMedia("(pointer: coarse)").matches ? "esa-touch" : "esa-mouse"));
}
