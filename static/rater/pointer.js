// Which presses of a mouse or a finger were meant. Loading this guards the whole page.
import { byId } from "./page.js";

const CONTROLS = "button, label, input, textarea, summary, .markable";
const DOUBLE_TAP = 400; // Milliseconds from lifting a finger to putting it down again.
const FINGERTIP = 40; // Pixels by which the second tap may miss the first.
const STEADY = 10; // Pixels that a finger may slip during a tap.
const COASTING = 100; // Milliseconds between the scroll events of a page that is still moving.

let last = null; // The latest press that counted.
let previous = null;
let lifted = -Infinity;
let isPanning = false;
let coastsUntil = 0;
let hasMoved = false; // What the press before this one was aimed at is no longer there.
let isIgnored = false; // The rest of this press does nothing.

/** What lies under a point, and where exactly. */
function aimAt({ clientX, clientY }) {
  const control = document.elementFromPoint(clientX, clientY)?.closest(CONTROLS);
  const { left, top } = control?.getBoundingClientRect() ?? {};
  // The button stays, but what it would save does not.
  const saves = control?.id === "submit" && byId("stage").firstChild;
  return { clientX, clientY, control, left, top, saves };
}

function isStillThere(aim) {
  const now = aimAt(aim);
  const hasShifted = Math.hypot(now.left - aim.left, now.top - aim.top) > STEADY;
  return now.control === aim.control && now.saves === aim.saves && !hasShifted;
}

const distance = (a, b) => Math.hypot(a.clientX - b.clientX, a.clientY - b.clientY);
const first = (type, handle) => addEventListener(type, handle, { capture: true });

// The second half of a double click or tap was aimed before the first had any effect, and a touch
// that stops a moving page was aimed at nothing.
first("pointerdown", (event) => {
  const { pointerType, timeStamp } = event;
  hasMoved = Boolean(last?.control) && !isStillThere(last);
  const isSecondTap = hasMoved && timeStamp - lifted < DOUBLE_TAP && distance(event, last) < FINGERTIP;
  isIgnored = pointerType !== "mouse" && (isSecondTap || timeStamp < coastsUntil);
  isPanning = false;
  previous = last;
  last = aimAt(event);
  if (isIgnored) last = previous;
});
first("mousedown", (event) => {
  // A mouse counts its clicks by the rater's own settings.
  if (event.detail > 1 && hasMoved) [isIgnored, last] = [true, previous];
  if (isIgnored) swallow(event);
});
first("click", (event) => {
  if (!event.detail) return; // It comes from a key, a script or a screen reader.
  if (isIgnored) swallow(event);
  isIgnored = false;
});
first("keydown", () => (last = null));
first("pointerup", ({ timeStamp }) => (lifted = timeStamp));
first("pointercancel", () => (isPanning = true));
first("touchstart", ({ target }) => {
  // On the target itself: a word that has been painted anew no longer passes its events up.
  target.addEventListener("touchend", ({ timeStamp }) => isPanning && (coastsUntil = timeStamp + COASTING), { once: true });
});
first("scroll", ({ timeStamp }) => timeStamp < coastsUntil && (coastsUntil = timeStamp + COASTING));

function swallow(event) {
  event.preventDefault();
  event.stopImmediatePropagation();
}

/**
 * Follows a press to its end, wherever on the page that is. Either `release` or `cancel` is called.
 *
 * A finger taps, or sets off sideways and then calls `sweep` as it moves. In any other direction it
 * is taken to scroll, even at a slant at which the browser does not.
 */
export function follow(down, { sweep, release, cancel }) {
  if (down.button || !down.isPrimary || isIgnored) return;
  const isFinger = down.pointerType !== "mouse";
  const gesture = new AbortController();
  const on = (type, handle) => addEventListener(type, handle, { signal: gesture.signal });
  let isSweeping = false;

  function end(isMeant, event) {
    gesture.abort();
    // A click follows a tap, on whatever lies under the finger by then.
    isIgnored ||= isFinger;
    if (isMeant) release(event);
    else cancel();
  }

  on("pointermove", (event) => {
    if (!isFinger || event.pointerId !== down.pointerId) return;
    if (!isSweeping && distance(event, down) > STEADY) {
      isSweeping = Math.abs(event.clientX - down.clientX) > 2 * Math.abs(event.clientY - down.clientY);
      if (!isSweeping) end(false);
    }
    if (isSweeping) sweep(event);
  });
  on("pointerup", (up) => end(!isIgnored && up.pointerId === down.pointerId, up));
  for (const type of ["pointercancel", "contextmenu"]) on(type, () => end(false));
}
