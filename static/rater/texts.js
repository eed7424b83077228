// How a source, its context and a translation are shown, on every screen.
import { isolatePlaceholders } from "../placeholders.js";
import { config, element, say } from "./page.js";

/** An element for a text of the "source" or the "target" side. */
export function inLanguage(tag, attributes, side, content) {
  return isolatePlaceholders(element(tag, { ...attributes, translate: "no", ...config.languages[side] }, content));
}

export function sentence(side, content) {
  return inLanguage("p", { class: "text sentence", "data-empty": say("empty") }, side, content);
}

function context(side, text) {
  return text == null ? null : inLanguage("p", { class: "text context", title: say("context") }, side, text);
}

/** What the translations are compared with, between its neighbours; null if there is nothing. */
export function passage(item) {
  const kind = ["source", "reference"].find((key) => item[key] != null);
  if (!kind && item.before == null && item.after == null) return null;
  const side = kind === "source" ? "source" : "target";
  return element(
    "section",
    { class: item.media && !item.source.trim() ? "card passage without-text" : "card passage" },
    element("h2", {}, say(kind ?? "context")),
    context(side, item.before),
    item.media ? element("div", { class: "media" }) : null, // media.js fills it.
    sentence(side, kind ? item[kind] : "[…]"),
    context(side, item.after),
  );
}

/** The original and the work on it. Where the window is wide, they stand side by side. */
export function beside(original, work) {
  if (!original) return work;
  original.tabIndex = original.querySelector("[tabindex]") ? -1 : 0; // A long one scrolls.
  return element("div", { class: "beside" }, original, work);
}

export function candidateName(item, index) {
  const label = item.candidates.length > 1 ? String.fromCharCode(65 + index) : "";
  return say((item.source ?? item.reference) == null ? "text" : "translation", { label });
}
