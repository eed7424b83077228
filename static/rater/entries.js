// All that the rater has entered in this browser and the server does not hold. An item has at most
// one entry, which every tab shows, so "All saved" means just that there is none.
//
//   state     it is                                    it ends
//   draft     entered, and not submitted               submitted, undone or discarded
//   unsent    submitted, and the server has not said   saved, refused, in conflict, or a draft if invalid
//   refused   turned away by a closed campaign or a    as an unsent one does, since it is sent again
//             revoked link
//   conflict  based on an older answer than the saved  as a draft or as nothing, by the rater's choice
//
// Each has the `answer` and its `base`, the revision that the rater saw. A submitted one has a `key`.
// Only a draft can be edited: the server may already hold an unsent answer.
//
// The window gets the event `entry` when an item's entry changes, and `saved` with an item's
// `{assignment, revision, number, answer}` when any tab hears of it from the server.
import { forget, keysStartingWith, outlivesThePage, recall, remember, watchOtherTabs } from "./storage.js";

const keyOf = (assignment) => `entry:${assignment}`;
const assignmentIn = (key) => Number(key.split(":")[1]);
const tell = (type, detail) => dispatchEvent(new CustomEvent(type, { detail }));

export const entryOf = (assignment) => recall(keyOf(assignment)) ?? null;
export const isSubmitted = (entry) => entry?.state === "unsent" || entry?.state === "refused";
export const allOutliveThePage = () => keysStartingWith("entry:").every(outlivesThePage);

/** With fluency first: whether the source had been shown. A flag can be given before that. */
export const hasRevealed = (answer) => Boolean(answer) && (answer.revealed ?? !answer.flagged);

export function allEntries() {
  const found = keysStartingWith("entry:").map(recall).filter(Boolean);
  return found.sort((a, b) => a.assignment - b.assignment);
}

function put(entry) {
  remember(keyOf(entry.assignment), entry);
  tell("entry", entry.assignment);
}

function remove(assignment) {
  forget(keyOf(assignment));
  tell("entry", assignment);
}

/** The rater has changed the screen. `answer` is null if it is again as the server has it. */
export function edit({ assignment, revision }, answer) {
  const entry = entryOf(assignment);
  if (entry && entry.state !== "draft") return;
  if (answer) put({ assignment, state: "draft", base: entry?.base ?? revision, answer });
  else if (entry) remove(assignment);
}

export function submit({ assignment, revision }, answer, seconds) {
  const key = crypto.getRandomValues(new Uint32Array(3)).join("-");
  const entry = { assignment, state: "unsent", base: entryOf(assignment)?.base ?? revision, answer, seconds, key };
  put(entry);
  return entry;
}

/** The server has replied to a submitted entry. `state` is its new one, or null if it is saved. */
export function settle({ assignment, key, ...rest }, state) {
  if (entryOf(assignment)?.key !== key) return; // Another tab sent it too, and heard first.
  if (state === "refused") put({ ...rest, assignment, key, state });
  else if (state) put({ assignment, state, base: rest.base, answer: rest.answer });
  else remove(assignment);
}

/** The server has said what it holds for an item. */
export function learn({ assignment, revision, number, answer }) {
  if (!answer) return;
  const saved = { assignment, revision, number, answer };
  remember("saved", saved); // Only to reach the other tabs, in step with the entries.
  forget("saved");
  tell("saved", saved);
  const entry = entryOf(assignment);
  if (!entry || isSubmitted(entry) || entry.base >= revision) return;
  if (isSame(entry.answer, answer)) remove(assignment);
  else if (entry.state === "draft") put({ ...entry, state: "conflict" });
}

/** In a conflict, the rater prefers their entry to the saved answer that `item` has. */
export function prefer({ assignment, revision }) {
  const entry = entryOf(assignment);
  if (entry?.state === "conflict") put({ ...entry, state: "draft", base: revision });
}

export function discard(assignment) {
  if (entryOf(assignment)?.state !== "unsent") remove(assignment);
}

/** Whether two answers say the same, in whatever order, and however many keys they took. */
export function isSame(a, b) {
  const says = ([name, value]) => name !== "keystrokes" && (name === "revealed" ? !value : value !== null && value !== "");
  const inOrder = (name, value) => {
    if (Array.isArray(value)) return value[0]?.side ? value.map(spelt).sort() : value;
    if (value === null || typeof value !== "object") return value;
    return Object.fromEntries(Object.entries(value).filter(says).sort());
  };
  const spelt = (value) => JSON.stringify(value, inOrder);
  return spelt(a) === spelt(b);
}

/**
 * Takes in what earlier releases stored. It does not say what it was based on, so it counts as based
 * on nothing and replaces no saved answer. A draft beside a different unsent answer waits its turn.
 */
export function adoptOlderEntries() {
  for (const stored of [...keysStartingWith("outbox:"), ...keysStartingWith("draft:")]) {
    const assignment = assignmentIn(stored);
    const { key, seconds, ...answer } = recall(stored) ?? {};
    const present = entryOf(assignment);
    if (present && !isSame(present.answer, answer)) continue;
    if (assignment && !present) {
      if (!key) remember(`effort:${assignment}`, { seconds, keystrokes: answer.keystrokes });
      put({ assignment, state: key ? "unsent" : "draft", base: 0, answer, key, seconds });
    }
    if (outlivesThePage(keyOf(assignment))) forget(stored);
  }
}

watchOtherTabs((key, value) => {
  if (key.startsWith("entry:")) tell("entry", assignmentIn(key));
  else if (key === "saved" && value) tell("saved", value);
});
