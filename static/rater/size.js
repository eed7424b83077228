// The size of the texts: fitted to each item, or the rater's own choice.
import { byId } from "./page.js";

const SIZES = [0.875, 1, 1.15, 1.3, 1.5, 1.75, 2]; // In rem, so the browser's own setting counts too.
export const FITTED_SIZES = [1.3, 1.15, 1];
// It suits a pair of eyes and a screen, so it holds for all the campaigns in this browser.
const KEY = "evalsite:size";
const { style } = document.documentElement;

let chosen = null;
let used = FITTED_SIZES[0];

export const chosenSize = () => chosen;

export function useSize(size) {
  used = size;
  style.setProperty("--size", `${size}rem`);
}

function choose(size) {
  chosen = SIZES.includes(size) ? size : null;
  style.setProperty("--chosen", chosen && `${chosen}rem`);
  byId("fitted").setAttribute("aria-pressed", chosen === null);
  byId("smaller").setAttribute("aria-disabled", chosen === SIZES[0]);
  byId("larger").setAttribute("aria-disabled", chosen === SIZES.at(-1));
}

/** Wires up the buttons. `refit` is called after each choice. */
export function offerSizes(refit) {
  const step = (by) => SIZES[SIZES.indexOf(used) + by] ?? used;
  const choices = { smaller: () => step(-1), larger: () => step(1), fitted: () => (chosen ? null : used) };
  for (const [id, size] of Object.entries(choices)) {
    // The focus stays with the work, so that the next key still goes there.
    byId(id).addEventListener("mousedown", (event) => event.preventDefault());
    byId(id).addEventListener("click", () => {
      choose(size());
      refit();
      whereStorable(() => localStorage.setItem(KEY, chosen ?? ""));
    });
  }
  whereStorable(() => choose(Number(localStorage.getItem(KEY))));
}

function whereStorable(action) {
  try {
    action();
  } catch {
    // Storage is blocked or full. The choice then lasts until the page is closed.
  }
}
