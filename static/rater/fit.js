// Fits the type to the item, so that its texts and its controls are seen together.
//
// The stylesheets do the layout. They get from here what they cannot find out: the size of the type,
// and the heights of the parts that stay in place while the page scrolls.
import { byId, config } from "./page.js";
import { chosenSize, FITTED_SIZES, offerSizes, useSize } from "./size.js";

const LINES_BEFORE = 3; // Of the context, where not all of it has room.
const SHORT = 0.2; // Of the window's height: an original that can be held in view.
const ABOVE_KEYBOARD = 0.75; // Of the window's height: a browser's bars take less away.
const root = document.documentElement;
const stage = byId("stage");
const [header, main, footer] = ["header", "main", "footer"].map((name) => document.querySelector(name));

const heightOf = (node) => node?.getBoundingClientRect().height ?? 0;
const publishHeight = (name, node) => root.style.setProperty(name, `${heightOf(node)}px`);
const original = () => stage.querySelector(".passage .sentence");

/** Lays out the item that is on the stage. */
export function fit() {
  if (!stage.offsetHeight) return;
  publishHeight("--header", header);
  publishHeight("--footer", footer);
  for (const size of chosenSize() ? [chosenSize()] : FITTED_SIZES) {
    useSize(size);
    publishHeight("--original", original());
    spreadLabels();
    if (withPaletteOpen(hasRoom)) break;
  }
  stage.classList.toggle("short-original", heightOf(original() ?? root) < SHORT * innerHeight);
  scrollToOriginal();
  keepMarkInSight();
  for (const passage of stage.querySelectorAll(".passage")) revealed.observe(passage, { childList: true });
}

/** Scrolls the error that is being classified clear of the palette. */
export function keepMarkInSight() {
  publishHeight("--palette", stage.querySelector(".palette"));
  stage.querySelector("mark.active")?.scrollIntoView({ block: "nearest" });
}

/** Room is kept for MQM's palette, so that the page need not scroll at every error. */
function withPaletteOpen(measure) {
  const closed = stage.querySelector(".palette[hidden]");
  closed?.removeAttribute("hidden");
  publishHeight("--palette", stage.querySelector(".palette"));
  const result = measure();
  closed?.setAttribute("hidden", "");
  return result;
}

function hasRoom() {
  // A document's other segments always make the page scroll.
  if (config.byDocument) return header.offsetHeight + stage.offsetHeight + footer.offsetHeight < innerHeight;
  return main.offsetHeight <= parseFloat(getComputedStyle(main).minHeight) + 1;
}

/** A scale's labels are the researcher's words. Where they would collide, they get more lines. */
function spreadLabels() {
  for (const scale of stage.querySelectorAll(".scale")) {
    scale.classList.remove("crowded");
    const labels = [...scale.querySelectorAll("small:not(:empty), .ticks span")].map((label) => label.getBoundingClientRect());
    const collides = labels.some((label, index) => index > 0 && label.left < labels[index - 1].right + 2);
    const spills = [scale, ...scale.querySelectorAll(".rows label")].some((box) => box.scrollWidth > box.clientWidth + 1);
    scale.classList.toggle("crowded", collides || spills);
  }
}

function scrollToOriginal() {
  const text = original();
  if (!text) return;
  const passage = text.closest(".passage");
  const heading = passage.querySelector("h2").offsetHeight;
  const line = parseFloat(getComputedStyle(passage.querySelector(".context") ?? text).lineHeight);
  const spareLines = Math.floor((passage.clientHeight - heading - text.offsetHeight) / line - 0.5);
  const top = text.getBoundingClientRect().top - passage.getBoundingClientRect().top;
  passage.scrollTop += top - heading - line * (0.25 + Math.max(0, Math.min(LINES_BEFORE, spareLines)));
}

// With fluency first, the original comes later than the rest.
const revealed = new MutationObserver(fit);

let [width, height] = [innerWidth, innerHeight];
addEventListener("resize", () => {
  // A phone's keyboard and its browser's bars change the height in the middle of the work.
  if (innerWidth !== width || !matchMedia("(pointer: coarse)").matches) fit();
  else if (innerHeight < height * ABOVE_KEYBOARD) document.querySelector("textarea:focus, input:focus")?.scrollIntoView({ block: "nearest" });
  [width, height] = [innerWidth, innerHeight];
});
new ResizeObserver(() => {
  // A message makes the footer taller, and must not cover the control that it is about.
  const growth = heightOf(footer) - parseFloat(root.style.getPropertyValue("--footer"));
  publishHeight("--footer", footer);
  if (growth > 0 && byId("problem").textContent) scrollBy(0, growth);
}).observe(footer);
byId("instructions").addEventListener("toggle", fit);
offerSizes(fit);
