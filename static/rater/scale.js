// A control for one score. It starts with no value, so that none is suggested.
import { digitOf } from "./keys.js";
import { element, say } from "./page.js";
import { slider } from "./slider.js";

let made = 0;

/** Returns `{node, value, focus(), type(digit)}`. `done` is called when one key has given a whole score. */
export function scaleControl(scale, name, done, title = say("score", { name })) {
  return scale.low >= 0 && scale.high <= 9 ? points(scale, title, done) : slider(scale, title);
}

function points({ low, high, labels }, title, done) {
  const group = `score-${++made}`;
  const inputs = [];
  const row = element("div", { class: "points" });
  for (let value = low; value <= high; value++) {
    inputs.push(element("input", { type: "radio", name: group, value }));
    const label = element("small", {}, labels[value]);
    row.append(element("label", {}, inputs.at(-1), element("b", {}, `${value}`), label));
  }
  const node = element("fieldset", { class: "scale", "aria-label": title }, row);
  const chosen = () => inputs.find((input) => input.checked);

  function type(digit) {
    const input = inputs[digit - low];
    if (!input) return;
    input.click();
    input.focus();
    done();
  }

  node.addEventListener("keydown", (event) => {
    if (!digitOf(event)) return;
    event.preventDefault();
    type(digitOf(event));
  });
  return {
    node,
    type,
    focus: (options) => (chosen() ?? inputs[0]).focus(options),
    get value() {
      return chosen() ? Number(chosen().value) : null;
    },
    set value(score) {
      for (const input of inputs) input.checked = Number(input.value) === score;
    },
  };
}
