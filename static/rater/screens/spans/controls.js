// The keys and buttons that ESA and MQM share.
import { letterOf } from "../../keys.js";
import { config, element, say } from "../../page.js";

const SEVERITY_KEYS = { neutral: "u", minor: "n", major: "m", critical: "k" };
const MARK_KEYS = "qwerxv"; // As many as a campaign may have marks of its own.
const MARKS = config.options.marks ?? [];

export const keyOf = (severity) => SEVERITY_KEYS[severity].toUpperCase();
export const severityFor = (letter) => config.options.severities.find((name) => SEVERITY_KEYS[name] === letter);
export const isDeletion = ({ key }) => key === "Delete" || key === "Backspace";

/** As `letterOf`, but nothing on an item that is flagged as broken, where letters begin its reason. */
export const commandOf = (event) => (event.target.closest(".flagged") ? undefined : letterOf(event));

/** The campaign's own marks hold for a whole translation. Each is stored as a category without a place. */
export const isOwnMark = ({ category }) => MARKS.includes(category);
export const ownMarkFor = (letter) => MARKS.find((_, index) => MARK_KEYS[index] === letter);

export function button(attributes, action, ...content) {
  const node = element("button", attributes, ...content);
  node.addEventListener("click", action);
  return node;
}

/** `choose` gets the name of the mark. */
export function ownMarkButtons(choose) {
  return MARKS.map((name, index) => {
    const key = element("kbd", {}, MARK_KEYS[index].toUpperCase());
    return button({ class: "small own-mark" }, () => choose(name), element("bdi", {}, name), " ", key);
  });
}

/** How to mark an error on this screen with this device. */
export function hint(screen, isSeveral) {
  const device = matchMedia("(pointer: coarse)").matches ? "touch" : "mouse";
  const phrases = isSeveral ? [screen, "several"] : [screen];
  return element("p", { class: "help" }, phrases.map((phrase) => say(`${phrase}-${device}`)).join(" "));
}
