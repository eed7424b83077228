// Carries entries to the server, and what the server holds to the entries.
import { adoptOlderEntries, allEntries, discard, entryOf, isSame, isSubmitted, learn, settle } from "./entries.js";
import { blankAnswer } from "./form.js";
import { config } from "./page.js";

export const { server } = await import(config.preview ? "./preview.js" : "./server.js");

/** Resolves to the receipt, also in a conflict. Its key makes a second arrival harmless. */
export async function send(entry) {
  const { assignment, answer, seconds, key, base } = entry;
  let receipt;
  try {
    receipt = await server.submit(assignment, { ...answer, seconds, key, based_on: base });
  } catch (error) {
    // A campaign can be reopened and a link renewed, but an invalid answer needs the rater.
    settle(entry, error.state ? "refused" : "draft");
    throw error;
  }
  learn(receipt.saved); // First, so that no tab shows the answer before it as saved.
  const differs = receipt.state === "conflict" && !isSame(answer, receipt.saved.answer);
  settle(entry, differs ? "conflict" : null);
  return receipt;
}

/** Sends what another tab or an earlier visit could not. What is refused stays an entry. */
export async function flush() {
  adoptOlderEntries();
  for (const entry of allEntries().filter(isSubmitted)) await send(entry).catch(() => {});
  adoptOlderEntries();
}

/** An item as the server has it now. */
export async function fetchItem(assignment) {
  const item = await server.item(assignment);
  learn(item);
  return item;
}

/** Holds each entry against the server. Gives the items of those that stay, and how many were lost. */
export async function review() {
  const items = [];
  let lost = 0;
  for (const { assignment, state, base, answer } of allEntries()) {
    try {
      const item = await fetchItem(assignment);
      // Earlier releases kept a draft of every item that was merely looked at.
      if (state === "draft" && !base && isSame(answer, blankAnswer(item))) discard(assignment);
      if (entryOf(assignment)) items.push(item);
    } catch (error) {
      if (error.status !== 404) throw error;
      discard(assignment);
      lost++;
    }
  }
  return { items, lost };
}
