// Shortcuts, and where the other keys go. An element with `data-key` is clicked by that key, or with
// Alt where the rater writes text.
import { byId } from "./page.js";

// There, Option with a letter types a character such as ç.
const ALT_TYPES = /Mac|iP/.test(navigator.platform);
const TEXT_FIELDS = "textarea, [type=text]:not([data-shortcuts])";
const BUTTONS = "button, a, summary";
const ANSWERING = ".scale input:enabled:not([type=range]), .markable, textarea";
const PAUSE = 600; // Milliseconds without a key, after which the rater has seen the screen.
const DIGIT = /\p{Nd}/u;

let answering = null; // The control that the rater was last at.
let heldOn = null; // Where the key that is down was first pressed.

/** Whether a key has been pressed that no keyboard on a screen would send. */
export let hasKeyboard = false;

/** Unicode keeps the ten digits of each script together and in order, and some such runs adjoin. */
export function withAsciiDigits(text) {
  return text.replace(/\p{Nd}/gu, (digit) => {
    let before = 0;
    while (DIGIT.test(String.fromCodePoint(digit.codePointAt(0) - before - 1))) before++;
    return before % 10;
  });
}

export const isComposing = (event) => event.isComposing || event.keyCode === 229; // Safari gives only the code.
const isPlain = (event) => !(event.repeat || event.ctrlKey || event.metaKey || event.altKey || isComposing(event));

/** The digit that a key gives, in any script. Its place counts too: in France the digits need Shift. */
export function digitOf(event) {
  if (!isPlain(event) || [...event.key].length > 1) return undefined;
  if (DIGIT.test(event.key)) return withAsciiDigits(event.key);
  return event.shiftKey ? undefined : event.code.match(/^Digit(\d)$/)?.[1];
}

/** The letter that a key gives. Its place serves keyboards without Latin letters. */
function letterOn({ key, code }) {
  if (/^[a-z]$/i.test(key)) return key.toLowerCase();
  const isOtherScript = /^[\p{L}\p{M}]/u.test(key) && !/\p{Script=Latin}/u.test(key);
  return isOtherScript ? code.match(/^Key(\w)$/)?.[1].toLowerCase() : undefined;
}

export const letterOf = (event) => (isPlain(event) ? letterOn(event) : undefined);

/** The box of a screen on which the answer is a text. There a letter is text, wherever the focus is. */
const editor = () => document.querySelector("#work:not([hidden]) #stage textarea");

function shortcutFor(event) {
  const { key, target } = event;
  const writes = target.matches(TEXT_FIELDS) || editor();
  const command = event.ctrlKey || event.metaKey;
  if (key === "Enter") return command || !(writes || target.matches(BUTTONS)) ? byId("submit") : null;
  if (command || (writes && (!event.altKey || ALT_TYPES)) || event.getModifierState("AltGraph")) return null;
  return letterOn(event) && document.querySelector(`[data-key=${letterOn(event)}]`);
}

/** Whether a key that was pressed outside the controls is meant for one. */
function isForControl(event) {
  const { key, target } = event;
  if (target.closest(`${TEXT_FIELDS}, .scale, .markable, dialog`)) return false;
  if (!editor()) return Boolean(digitOf(event) ?? letterOf(event));
  if ((event.ctrlKey || event.metaKey) && !event.getModifierState("AltGraph")) return letterOn(event) === "v";
  if (key === " ") return !target.matches(BUTTONS);
  const isNamed = /^[A-Z]\w/.test(key); // Such as Enter or PageDown.
  return !isNamed || key === "Dead" || isComposing(event);
}

/** After a click on a text, keys go on to the control that the rater was at. */
function passOn(event, returnToWork) {
  if (!isForControl(event)) return;
  const { key, code, shiftKey, target } = event;
  if (answering?.isConnected) answering.focus();
  if (document.activeElement !== answering) returnToWork();
  else if (answering.matches("[data-shortcuts]")) answering.select();
  if (document.activeElement === target) return;
  if (!editor()) event.preventDefault(); // Into a text, the browser types the key itself.
  document.activeElement.dispatchEvent(new KeyboardEvent("keydown", { key, code, shiftKey, bubbles: true, cancelable: true }));
}

/** A key that is held down repeats only where it began, and only to write or to move about. */
function ignoreHeld(event) {
  const { key, target } = event;
  hasKeyboard ||= !target.matches("textarea, [type=text]");
  if (!event.repeat) heldOn = target;
  if (!event.repeat || /^(Tab|Arrow|Page)/.test(key) || (event.ctrlKey && key !== "Enter")) return;
  const answers = key === "Enter" || (target.matches("[data-shortcuts]") && !/^(Backspace|Delete)$/.test(key));
  if (target === heldOn && (!answers || target.matches("textarea"))) return;
  event.preventDefault();
  event.stopPropagation();
}

/** A score that is begun before its item is there is ignored whole: its 8 is lost, and its 5 would count. */
export function ignoreEarlyScores(isLoading, onIgnored) {
  let lastIgnored = -Infinity;
  function ignore(event) {
    const isRest = event.timeStamp - lastIgnored < PAUSE;
    if (!(digitOf(event) ? isRest || isLoading() : isRest && event.key === "Enter")) return;
    lastIgnored = event.key === "Enter" ? -Infinity : event.timeStamp;
    event.preventDefault();
    event.stopImmediatePropagation();
    onIgnored();
  }
  addEventListener("keydown", ignore, { capture: true });
}

/** Words that are typed on an item flagged as broken say why, and must not replace its score. */
function isReason(event) {
  const isFlagged = byId("flag").getAttribute("aria-pressed") === "true" && !byId("annotate").disabled;
  return isFlagged && isPlain(event) && /^\p{L}$/u.test(event.key) && !editor() && !event.target.matches(TEXT_FIELDS);
}

export function listenToKeys(returnToWork) {
  addEventListener("keydown", ignoreHeld, { capture: true });
  addEventListener("keydown", (event) => {
    if (event.defaultPrevented) return;
    if (isComposing(event)) return passOn(event, returnToWork);
    if (event.key === "Escape") return returnToWork();
    const control = shortcutFor(event);
    if (!control && isReason(event)) return byId("annotate").click(); // The browser then types the key there.
    if (!control) return passOn(event, returnToWork);
    event.preventDefault();
    if (!event.repeat && !control.hidden) control.click();
  });
  byId("stage").addEventListener("focusin", ({ target }) => target.matches(ANSWERING) && (answering = target));
  byId("stage").addEventListener("pointerdown", ({ target }) => {
    // Whoever clicks a translation and then types means that translation.
    const card = target.closest(".candidate");
    if (card && !card.contains(answering)) answering = card.querySelector(ANSWERING) ?? answering;
  });
}
