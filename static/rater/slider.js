// A long scale: a slider, and a box to type the score in.
import { digitOf, hasKeyboard, withAsciiDigits } from "./keys.js";
import { element, say } from "./page.js";
import { follow } from "./pointer.js";

const THUMB = 22; // Its width in pixels, which the ends of the track leave free.

function ticks({ low, high, labels }) {
  const spans = Object.entries(labels).map(([point, label]) => {
    const span = element("span", {}, label);
    span.style.setProperty("--at", `${(100 * (point - low)) / (high - low)}%`);
    return span;
  });
  return element("div", { class: "ticks" }, ...spans);
}

export function slider(scale, title) {
  const { low, high } = scale;
  const label = { "aria-label": title };
  const range = element("input", { type: "range", min: low, max: high, tabindex: -1, ...label });
  const box = element("input", {
    type: "text",
    inputmode: low < 0 ? "text" : "numeric",
    autocomplete: "off",
    placeholder: say("type-score", scale),
    "data-shortcuts": "",
    ...label,
  });
  const control = {
    node: element("div", { class: "scale slider" }, range, box, ticks(scale)),
    focus(options) {
      // A phone's keyboard would hide the text.
      if (matchMedia("(pointer: coarse)").matches && !hasKeyboard) return;
      box.focus(options);
      box.select();
    },
    type(digit) {
      if (document.activeElement !== box) {
        box.focus();
        box.select();
      }
      box.setRangeText(digit, box.selectionStart, box.selectionEnd, "end");
      report();
    },
    get value() {
      const typed = withAsciiDigits(box.value).replace(/[−－ー]/, "-");
      const score = /^\s*-?\d+\s*$/.test(typed) ? Number(typed) : NaN;
      return score >= low && score <= high ? score : null;
    },
    set value(score) {
      box.value = score ?? "";
      showOnRange();
    },
  };
  const report = () => box.dispatchEvent(new Event("input", { bubbles: true }));
  const within = (score) => Math.min(high, Math.max(low, Math.round(score)));
  let isTouched = false;

  function showOnRange() {
    const score = control.value;
    range.classList.toggle("unset", score === null);
    range.setAttribute("aria-valuetext", score ?? say("no-score"));
    range.value = score ?? (low + high) / 2;
  }

  function slideTo({ clientX }) {
    const { left, width } = range.getBoundingClientRect();
    control.value = within(low + ((high - low) * (clientX - left - THUMB / 2)) / (width - THUMB));
  }

  box.addEventListener("input", showOnRange);
  control.node.addEventListener("keydown", (event) => {
    const digit = event.key === "-" && low < 0 ? undefined : digitOf(event); // In France it is under the 6.
    const step = event.target === box && control.value !== null && { ArrowUp: 1, ArrowDown: -1 }[event.key];
    if (!digit && !step) return;
    event.preventDefault();
    if (digit) return control.type(digit);
    control.value = within(control.value + step);
    report();
  });

  // Browsers move the thumb to a finger as soon as it lands, before they know whether it scrolls.
  range.addEventListener("touchstart", () => (isTouched = true), { passive: true });
  for (const type of ["touchend", "touchcancel"]) range.addEventListener(type, () => (isTouched = false));
  range.addEventListener("input", (event) => {
    if (!isTouched) return (control.value = Number(range.value));
    event.stopPropagation();
    showOnRange();
  });
  range.addEventListener("pointerdown", (down) => {
    if (down.pointerType === "mouse") return;
    const before = control.value;
    const release = (up) => {
      slideTo(up);
      report();
    };
    follow(down, { sweep: slideTo, release, cancel: () => (control.value = before) });
  });
  // A click on the hidden thumb's own place changes nothing, so the browser reports no input.
  range.addEventListener("click", () => {
    range.dispatchEvent(new Event("input", { bubbles: true }));
    control.focus();
  });
  showOnRange();
  return control;
}
