// An item that has no answer yet starts from the spans that came with its texts.
import { element, say } from "./page.js";

const READING_TIME = 700; // Milliseconds. A second Enter must not accept the next item unread.

const visited = new WeakMap(); // For each item, the translations that the rater has been in.

const isPrefilled = (item) => item.candidates.some((candidate) => "spans" in candidate);

/** An empty list would say "no errors", which is for the rater to say. */
export const startingAnswer = (item) => (isPrefilled(item) ? { spans: item.candidates.map(({ spans }) => (spans?.length ? spans : null)) } : {});

export function suggestionsNote(item) {
  if (!isPrefilled(item) || item.answer) return null;
  const isExamined = item.candidates.some(({ spans }) => spans);
  return element("p", { class: "help", id: "suggestions" }, say(isExamined ? "suggested" : "not-suggested"));
}

export function noteVisit(item, column) {
  visited.set(item, new Set(visited.get(item)).add(item.candidates[column].text));
}

/** Whether the column has suggestions that the rater has not been to, there or in an identical one. */
export function awaitsVisit(item, column) {
  const { text, spans } = item.candidates[column];
  return item.candidates.length > 1 && !item.answer && spans?.length > 0 && !visited.get(item)?.has(text);
}

/** Gives a function that says why suggestions that are a whole answer cannot be saved just yet. */
export function readingGuard(item, read) {
  if (!isPrefilled(item) || item.answer) return () => null;
  const [drawn, untouched] = [performance.now(), read()];
  return () => (performance.now() - drawn < READING_TIME && read() === untouched ? say("suggested") : null);
}
