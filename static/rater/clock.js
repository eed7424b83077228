// Active time: a clip is playing, or the page is visible and the rater has done something in the last minute.

const IDLE = 60_000; // Long enough to read a hard sentence without touching anything.
const TICK = 500;

let milliseconds = 0;
let lastAction = performance.now();
let lastTick = lastAction;
let lastPlayed = -Infinity;

function tick() {
  const now = performance.now();
  const isActive = now - lastPlayed < 2 * TICK || (!document.hidden && now - lastAction < IDLE);
  // A long gap between ticks means that the machine slept.
  if (isActive) milliseconds += Math.min(now - lastTick, 4 * TICK);
  lastTick = now;
}

setInterval(tick, TICK);
for (const type of ["keydown", "pointerdown", "pointermove", "wheel", "input"]) {
  addEventListener(type, () => (lastAction = performance.now()), { passive: true, capture: true });
}
// A clip that is waiting for its download sends none.
addEventListener("timeupdate", ({ target }) => target.paused || (lastAction = lastPlayed = performance.now()), { capture: true });

export function startClock(seconds = 0) {
  milliseconds = seconds * 1000;
  lastAction = lastTick = performance.now();
}

export function activeSeconds() {
  tick();
  return Math.round(milliseconds / 100) / 10;
}
