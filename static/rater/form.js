// The controls on the screen: an item's own, the comment and the flag. It keeps nothing itself.
import { fit } from "./fit.js";
import { byId, config, say } from "./page.js";
import { readingGuard, startingAnswer, suggestionsNote } from "./suggestions.js";

const { draw } = await import(config.screen);
const { drawWhole } = config.byDocument ? await import("./document.js") : {};
const { showMedia } = config.hasMediaOrNotes ? await import("./media.js") : {};
const { termList } = config.hasTerms ? await import("./terms.js") : {};
const TOOLS = ["submit", "annotate", "flag", "highlight"];

let screen = null;
let isLocked = false;
let whyNotYet = () => null;

const flagged = () => byId("flag").getAttribute("aria-pressed") === "true";
const screenFor = (item) => (item.whole ? drawWhole(item) : draw(item));

export function blankAnswer(item) {
  const copy = screenFor(item);
  copy.write(startingAnswer(item));
  return { ...copy.read(), comment: "", flagged: false };
}

/** It asks a copy that is not shown, since `missing` also moves the focus or reveals the source. */
export function isComplete(item, answer) {
  const copy = screenFor(item);
  copy.write(answer);
  return answer.flagged || !copy.missing();
}

function setFlag(on) {
  byId("flag").setAttribute("aria-pressed", on);
  byId("stage").classList.toggle("flagged", on);
}

function setLocked(on) {
  isLocked = byId("comment").readOnly = byId("flag").disabled = byId("annotate").disabled = on;
  byId("stage").classList.toggle("locked", on);
}

function showWork(on) {
  byId("work").hidden = !on;
  byId("ending").hidden = on;
  for (const id of TOOLS) byId(id)?.toggleAttribute("hidden", !on);
}

export const form = {
  get isLocked() {
    return isLocked;
  },
  read: () => ({ ...screen.read(), comment: byId("comment").value, flagged: flagged() }),
  /** What stands in the boxes for scores, which `read` gives only if it is a score. */
  typed: () => [...byId("stage").querySelectorAll("[type=text]")].map(({ value }) => value.trim()).join(),
  missing: () => (flagged() ? null : (screen.missing() ?? whyNotYet())),
  focus: () => isLocked || screen?.focus(),
  label: (phrase) => (byId("submit").firstChild.textContent = `${say(phrase)} `),

  draw(item) {
    screen = screenFor(item);
    byId("stage").replaceChildren(...[termList?.(item), ...screen.nodes, suggestionsNote(item)].filter(Boolean));
    byId("stage").dataset.assignment = item.assignment;
    setLocked(false);
    showMedia?.(item);
    form.write(item.answer ?? startingAnswer(item));
    whyNotYet = readingGuard(item, () => JSON.stringify(screen.read()));
    showWork(true);
  },

  write(answer) {
    screen.write(answer);
    setFlag(Boolean(answer.flagged));
    byId("comment").value = answer.comment ?? "";
    byId("remark").hidden = !answer.comment;
  },

  /** Until the next `draw`. Unlike `inert`, it leaves the texts to be read aloud, scrolled and copied. */
  lock() {
    setLocked(true);
    for (const box of byId("stage").querySelectorAll("textarea")) box.readOnly = true;
    for (const control of byId("stage").querySelectorAll("input, button")) control.disabled = true;
    for (const text of byId("stage").querySelectorAll(".markable")) text.removeAttribute("tabindex");
  },

  bringIntoView() {
    const first = byId("notice").hidden ? byId("stage") : byId("notice");
    fit();
    if (first.id === "stage" && !byId("above")?.firstChild) scrollTo(0, 0);
    else first.scrollIntoView({ block: first.offsetHeight > innerHeight / 1.5 ? "start" : "center" });
    form.focus();
  },

  clear() {
    screen = null;
    showMedia?.(null);
    delete byId("stage").dataset.assignment;
    showWork(false);
    byId("ending").focus();
  },

  toggleFlag() {
    setFlag(!flagged());
    byId("stage").dispatchEvent(new Event("input", { bubbles: true }));
  },

  comment() {
    byId("remark").hidden = false;
    byId("comment").focus();
  },
};

// Errors are marked in text, which cannot be disabled.
for (const type of ["pointerdown", "click"]) {
  byId("stage").addEventListener(type, (event) => isLocked && event.stopPropagation(), { capture: true });
}
