// Small behaviours that any researcher's page can ask for with a data attribute.

import "./live/polling.js";
import { isolatePlaceholders } from "./placeholders.js";

async function copy(button) {
  const text = button.dataset.copy;
  // Browsers offer the clipboard only on HTTPS and on the machine itself.
  if (!navigator.clipboard) return prompt("Copy this:", text);
  await navigator.clipboard.writeText(text);
  button.dataset.label ??= button.textContent;
  button.textContent = "Copied";
  setTimeout(() => (button.textContent = button.dataset.label), 1500);
}

document.addEventListener("click", ({ target }) => {
  if (target.dataset.copy) copy(target);
});

document.addEventListener("submit", (event) => {
  const question = event.submitter?.dataset.confirm;
  if (question && !confirm(question)) event.preventDefault();
});

// A browser cannot point at a field that it refuses while the field is folded away.
document.addEventListener("invalid", ({ target }) => target.closest("details")?.setAttribute("open", ""), true);

// Back may load a page anew. Its forms then get their old key, so that sending one again is a repeat.
const keys = document.getElementsByName("once");
if (keys.length) {
  const cameBack = performance.getEntriesByType("navigation")[0]?.type === "back_forward";
  const once = (cameBack && history.state?.once) || keys[0].value;
  history.replaceState({ once }, "");
  for (const key of keys) key.value = once;
}

// The second half of a double click would send the form again.
document.addEventListener("click", (event) => {
  if (event.detail > 1 && event.target.closest("form[method=post] button")) event.preventDefault();
});

// A chart that is still being computed answers 503, and a browser would not ask for it again.
function retryChart(image) {
  const tries = Number(image.dataset.tries ?? 0) + 1;
  image.dataset.tries = tries;
  if (tries <= 20) setTimeout(() => image.setAttribute("src", image.src), 1000 * tries);
}

// An image's error does not bubble, and it may have come before this script.
document.addEventListener("error", ({ target }) => target.matches(".chart img") && retryChart(target), true);
for (const image of document.querySelectorAll(".chart img")) {
  if (image.complete && !image.naturalWidth) retryChart(image);
}

// It comes for the page itself, and for each part that is loaded later.
document.addEventListener("htmx:load", ({ target }) => {
  for (const text of target.querySelectorAll(".text[dir], .text > div[dir], dd[dir]")) {
    if (!text.querySelector(".placeholder")) isolatePlaceholders(text);
  }
});
