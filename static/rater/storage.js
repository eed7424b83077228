// What this browser remembers for one rater. All of their tabs share it.
import { config } from "./page.js";

const prefix = config.storage;
const memory = new Map(); // What the browser would not store, because its storage is blocked or full.

function attempt(action) {
  try {
    return config.preview ? undefined : action(); // A preview leaves nothing behind.
  } catch {
    return undefined;
  }
}

export function recall(key) {
  return memory.get(key) ?? attempt(() => JSON.parse(localStorage.getItem(prefix + key)));
}

export function remember(key, value) {
  memory.set(key, value);
  attempt(() => {
    localStorage.setItem(prefix + key, JSON.stringify(value));
    memory.delete(key);
  });
}

export function forget(key) {
  memory.delete(key);
  attempt(() => localStorage.removeItem(prefix + key));
}

export const outlivesThePage = (key) => !memory.has(key);

export function keysStartingWith(start) {
  const stored = (attempt(() => Object.keys(localStorage)) ?? [])
    .filter((key) => key.startsWith(prefix))
    .map((key) => key.slice(prefix.length));
  return [...new Set([...stored, ...memory.keys()])].filter((key) => key.startsWith(start));
}

/** Calls back with each key that another tab changes, and its new value or null. */
export function watchOtherTabs(callback) {
  addEventListener("storage", ({ key, newValue }) => {
    if (key?.startsWith(prefix)) callback(key.slice(prefix.length), JSON.parse(newValue));
  });
}
