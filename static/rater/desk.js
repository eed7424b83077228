// The item on the screen. It shows its entry if it has one, and else what the server holds. Each
// change by the rater goes straight into the entry, so the screen never has an answer of its own.
import { activeSeconds, startClock } from "./clock.js";
import { edit, entryOf, isSame, isSubmitted, submit } from "./entries.js";
import { send } from "./exchange.js";
import { fit } from "./fit.js";
import { form, isComplete } from "./form.js";
import { showNotice } from "./notice.js";
import { byId } from "./page.js";
import { forget, recall, remember } from "./storage.js";

let item = null;
let untouched = null; // What the form reads and has typed in it when it shows the saved answer.
let isClosed = false;
let isSending = false;
let news = null; // What the rater finds on the item, and did not just do: a `draft`, or `answered`.

const entry = () => item && entryOf(item.assignment);
const effortKey = () => `effort:${item.assignment}`;
const isAtWork = () => !item.answer || entry() !== null; // As opposed to looking back.
const mustLock = () => isClosed || (entry()?.state ?? "draft") !== "draft";
const noteUntouched = () => (untouched = { answer: form.read(), typed: form.typed() });

/** In a conflict the notice has both answers, and the form has the saved one. */
const entered = () => (entry()?.state === "conflict" ? null : entry()?.answer);

function draw() {
  const { seconds, keystrokes } = (isAtWork() && recall(effortKey())) || {};
  form.draw(item);
  noteUntouched();
  if (entered() || keystrokes) form.write({ ...(entered() ?? untouched.answer), ...(keystrokes && { keystrokes }) });
  if (mustLock()) form.lock();
  if (entry()) news = "draft";
  startClock(seconds);
}

function explain() {
  form.label(isClosed ? "pass-on" : "save");
  showNotice(item, entry(), isClosed, news);
}

/** Catches up with what has happened elsewhere: in another tab, on another device or on the server. */
function follow(hasOtherAnswer = false) {
  if (!item || isSending) return;
  if (hasOtherAnswer || form.isLocked !== mustLock() || !isSame(form.read(), entered() ?? untouched.answer)) {
    const hadFocus = document.activeElement.matches("body, #work *");
    draw();
    fit();
    if (hadFocus) form.focus();
  }
  if (news === "draft" && !entry()) news = null;
  explain();
}

/** Time and keystrokes add up over visits, even if they changed nothing. */
function keepEffort() {
  if (!item || isSending || form.isLocked || !isAtWork()) return;
  remember(effortKey(), { seconds: activeSeconds(), keystrokes: form.read().keystrokes });
}

export const desk = {
  get item() {
    return item;
  },
  get isSending() {
    return isSending;
  },
  get inConflict() {
    return entry()?.state === "conflict";
  },
  get isChanged() {
    return item !== null && !form.isLocked && !isSame(form.read(), untouched.answer);
  },
  get isComplete() {
    return isComplete(item, form.read());
  },
  /** Such as 101 on a scale to 100. It makes no entry, but it is not saved either. */
  get hasStrayText() {
    return item !== null && form.typed() !== untouched.typed;
  },
  set isClosed(value) {
    isClosed = value;
    follow();
  },

  /** Null clears the desk. */
  show(next) {
    keepEffort();
    item = next && { ...next };
    news = null;
    if (!item) return form.clear();
    draw();
    explain();
    form.bringIntoView();
  },

  /** Resolves to the server's receipt. */
  async save() {
    const effort = { seconds: activeSeconds(), keystrokes: form.read().keystrokes };
    const { revision } = item;
    isSending = true;
    forget(effortKey());
    try {
      return await send(submit(item, form.read(), effort.seconds));
    } catch (error) {
      if (!isSubmitted(entry())) remember(effortKey(), effort);
      throw error;
    } finally {
      isSending = false;
      news = null;
      startClock(recall(effortKey())?.seconds);
      takeSaved(revision);
    }
  },
};

/** The item may have a later answer than `revision`. Usually that is the one on the screen. */
function takeSaved(revision) {
  const isNew = item.revision > revision;
  const isShown = isNew && isSame(form.read(), item.answer);
  if (isShown) noteUntouched();
  follow(isNew && !isShown);
}

byId("work").addEventListener("input", () => {
  if (!item || form.isLocked) return;
  edit(item, desk.isChanged ? form.read() : null);
  keepEffort();
});
addEventListener("entry", ({ detail }) => detail === item?.assignment && follow());
addEventListener("saved", ({ detail }) => {
  if (detail.assignment !== item?.assignment || detail.revision <= item.revision) return;
  const { revision } = item;
  Object.assign(item, detail);
  if (isSending) return;
  news = "answered";
  takeSaved(revision);
});
addEventListener("pagehide", keepEffort);
addEventListener("visibilitychange", () => document.hidden && keepEffort());
