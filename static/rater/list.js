// The list of the rater's own items: first those that are not saved, then the saved ones in pages.
// The window gets the event `chosen` with an assignment, or with null for the current item.
import { entryOf } from "./entries.js";
import { review, server } from "./exchange.js";
import { byId, element, say } from "./page.js";
import { showProblem } from "./status.js";

const dialog = byId("items");
let starts = []; // The number before which each page starts, down to the one that is shown.
let request = null;

function choose(assignment) {
  dialog.close();
  dispatchEvent(new CustomEvent("chosen", { detail: assignment }));
}

function row({ assignment, number, excerpt, whole, flagged, comment }) {
  const state = entryOf(assignment)?.state ?? (flagged ? "flagged" : "done");
  const button = element(
    "button",
    { "data-state": state },
    element("span", { class: "soft" }, `${number ?? ""}`),
    element("span", { class: "excerpt", dir: "auto", translate: "no" }, whole ? say("whole") : excerpt),
    element("span", { class: "state" }, say(state)),
    comment ? element("span", { class: "remark soft", dir: "auto" }, comment) : null,
  );
  button.addEventListener("click", () => choose(assignment));
  return element("li", {}, button);
}

/** Only the reply to the latest request is shown. */
async function load(ask, show) {
  const own = (request = ask());
  dialog.setAttribute("aria-busy", true);
  try {
    const reply = await own;
    if (own === request) show(reply);
  } catch (error) {
    dialog.close();
    showProblem(error.state ? say(error.state) : error.message);
  }
  if (own === request) dialog.removeAttribute("aria-busy");
}

function showPage(before) {
  const query = { flagged: byId("only-flagged").checked, ...(before.length && { before: before.at(-1) }) };
  const ask = () => Promise.all([review(), server.list(query)]);
  load(ask, ([unsaved, { items, more }]) => {
    starts = before;
    byId("unsaved-items").hidden = !unsaved.items.length;
    byId("unsaved-items").lastElementChild.replaceChildren(...unsaved.items.map(row));
    byId("saved-items").replaceChildren(...items.map(row));
    byId("no-items").hidden = items.length > 0;
    byId("later").disabled = !starts.length;
    Object.assign(byId("earlier"), { disabled: !more, value: items.at(-1)?.number });
    byId("later").parentElement.hidden = !more && !starts.length;
    dialog.querySelector(".listed").scrollTop = 0;
  });
}

export function openList(done) {
  byId("item-number").max = done;
  byId("item-number").form.reset();
  byId("item-number").form.hidden = !done;
  for (const list of dialog.querySelectorAll("ol")) list.replaceChildren();
  dialog.showModal();
  showPage([]);
}

byId("earlier").addEventListener("click", ({ target }) => showPage([...starts, target.value]));
byId("later").addEventListener("click", () => showPage(starts.slice(0, -1)));
byId("only-flagged").addEventListener("change", () => showPage([]));
byId("current").addEventListener("click", () => choose(null));
byId("close-items").addEventListener("click", () => dialog.close());
byId("item-number").form.addEventListener("submit", (event) => {
  event.preventDefault();
  load(() => server.answered(byId("item-number").valueAsNumber), ({ assignment }) => choose(assignment));
});
dialog.addEventListener("close", () => (request = null));
dialog.addEventListener("keydown", (event) => event.stopPropagation()); // Past the page's shortcuts.
