// Stands in for the server while a researcher previews a campaign, or gives an expected answer.
import { config } from "./page.js";

const items = config.preview;
const saved = new Map(); // In the order in which they were first given.
const next = () => items.find(({ assignment }) => !saved.has(assignment)) ?? null;
const progress = () => ({ done: saved.size, expected: items.length, fixed: true, state: "open" });
const item = (assignment) => ({ ...items[assignment - 1], ...saved.get(assignment) });

async function saveExpected(answer) {
  const { url, csrf, back } = config.author;
  const body = new URLSearchParams({ answer: JSON.stringify(answer), csrfmiddlewaretoken: csrf });
  const response = await fetch(url, { method: "POST", body });
  if (!response.ok) throw new Error(response.status === 400 ? (await response.json()).detail : response.statusText);
  location.assign(back);
  return new Promise(() => {}); // The page is being left.
}

export const server = {
  next,
  progress,
  item,
  answered: (number) => item([...saved.keys()][number - 1]),
  page: (assignment) => items.filter(({ page }) => page === item(assignment).page).map((each) => item(each.assignment)),
  submit(assignment, { key, seconds, based_on, ...answer }) {
    if (config.author) return saveExpected(answer);
    const number = saved.get(assignment)?.number ?? saved.size + 1;
    saved.set(assignment, { assignment, number, revision: based_on + 1, answer });
    return { saved: saved.get(assignment), next: next(), progress: progress() };
  },
};
