// A closed segment's score as a bar. A click on an empty one opens the segment with that score, so
// that a rater with a mouse needs no click just to get there.
import { config, element } from "../../page.js";

const END = 11; // Pixels, as on the slider.
const { low, high } = config.scale;

/** `choose` gets the score that was clicked. Keys and screen readers use the open segment's scale. */
export function track(score, choose) {
  const node = element("span", { class: score == null ? "track open" : "track", "aria-hidden": "true" });
  const show = (value) => {
    node.style.setProperty("--at", `${(100 * (value - low)) / (high - low)}%`);
    node.dataset.score = value;
  };
  const scoreAt = ({ clientX }) => {
    const { left, width } = node.getBoundingClientRect();
    // The ends are wider than a step, as they are the scores most often given.
    const share = (clientX - left - END) / (width - 2 * END);
    return Math.round(low + (high - low) * Math.min(1, Math.max(0, share)));
  };
  if (score != null) show(score);
  else {
    node.addEventListener("pointermove", (event) => show(scoreAt(event)));
    // A finger has no way to see the score before it lands.
    node.addEventListener("click", (event) => event.pointerType === "touch" || choose(scoreAt(event)));
  }
  return node;
}
