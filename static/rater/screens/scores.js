// One score for each translation.
//
// A screen's `draw(item)` returns its `nodes`; `read()` and `write(answer)` in the API's terms;
// `focus()`; and `missing()`, which moves to what is still needed and names it. It reports a
// change with a bubbling `input` event. `read` gives an unfinished answer too, and `write` replaces
// all that the screen held, so `write({})` leaves it as it was drawn.
import { withDifferences } from "../diff.js";
import { config, element, say } from "../page.js";
import { scaleControl } from "../scale.js";
import { beside, candidateName, passage, sentence } from "../texts.js";

export function draw(item) {
  const names = item.candidates.map((_, index) => candidateName(item, index));
  const texts = withDifferences(item.candidates.map(({ text }) => text), config.languages.target.lang);
  const controls = names.map((name, index) =>
    scaleControl(config.scale, name, () => controls[(index + 1) % controls.length].focus()),
  );
  const cards = names.map((name, index) =>
    element(
      "section",
      { class: "card candidate" },
      element("h2", {}, name),
      sentence("target", texts[index]),
      controls[index].node,
    ),
  );
  const firstUnscored = () => controls.findIndex(({ value }) => value === null);
  return {
    nodes: [beside(passage(item), element("div", { class: "candidates" }, ...cards))],
    read: () => ({ scores: controls.map(({ value }) => value) }),
    write: ({ scores }) => controls.forEach((control, index) => (control.value = scores?.[index] ?? null)),
    focus: () => controls[Math.max(0, firstUnscored())].focus({ preventScroll: true }),
    missing() {
      const index = firstUnscored();
      if (index < 0) return null;
      controls[index].node.scrollIntoView({ block: "nearest" });
      controls[index].focus();
      return say("missing-score", { name: names[index], ...config.scale });
    },
  };
}
