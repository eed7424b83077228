// Several translations under one another, with the original held in view.
import { withDifferences } from "../diff.js";
import { config, element } from "../page.js";
import { candidateName, sentence } from "../texts.js";

export const letter = (index) => String.fromCharCode(65 + index);

/** `controlsOf(index)` gives the node that stands beside that translation. */
export function rows(item, kind, controlsOf) {
  const texts = withDifferences(item.candidates.map(({ text }) => text), config.languages.target.lang);
  const cards = texts.map((text, index) => {
    const name = element("span", { class: "unseen" }, candidateName(item, index));
    const badge = element("h2", { "data-letter": letter(index) }, name);
    return element("section", { class: "card candidate" }, badge, sentence("target", text), controlsOf(index));
  });
  return element("div", { class: `rows ${kind}` }, ...cards);
}

/** Focus a control, and bring its whole translation into view. */
export function goTo(control) {
  control?.node.closest(".candidate").scrollIntoView({ block: "nearest" });
  control?.focus();
}

/** Up and down move between the controls, where they would otherwise change a score. */
export function moveByArrows(node, controls) {
  node.addEventListener("keydown", (event) => {
    const step = { ArrowUp: -1, Backspace: -1, ArrowDown: 1 }[event.key];
    if (!step || event.target.type !== "radio") return;
    event.preventDefault();
    const open = controls();
    goTo(open[open.findIndex((control) => control.node.contains(event.target)) + step]);
  });
}
