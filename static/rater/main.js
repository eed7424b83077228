// Moves the rater through their items.
import { desk } from "./desk.js";
import { allEntries, allOutliveThePage, discard, isSubmitted, learn, prefer } from "./entries.js";
import { fetchItem, flush, review, server } from "./exchange.js";
import { form } from "./form.js";
import { ignoreEarlyScores, listenToKeys } from "./keys.js";
import { openList } from "./list.js";
import { byId, config, say } from "./page.js";
import "./pointer.js";
import { showProblem, showStatus } from "./status.js";
import { recall, remember } from "./storage.js";

const { sheet } = config.byDocument ? await import("./document.js") : {};
const POLL = 15_000;

let progress = { done: 0, expected: 0, fixed: false, state: "open" };
let code = null; // A crowd worker's, once they have finished.
let revising = null; // The number of the earlier item that the rater went to.
let busy = false;
let isCatchingUp = false;

const render = () => showStatus(progress, code);

function setProgress(latest) {
  if (latest.done < progress.done) return; // It was overtaken by a later reply.
  progress = latest;
  desk.isClosed = progress.state === "closed";
  render();
}

async function show(item) {
  if (item) await sheet?.surround(item, progress.done, server);
  else if (config.crowd) ({ code } = await server.code().catch(() => ({})));
  revising = item?.number ?? null;
  desk.show(item);
}

/** One exchange with the server at a time, so that a double click does nothing. */
async function act(exchange) {
  if (busy) return;
  busy = byId("work").inert = true;
  showProblem("");
  try {
    await exchange();
  } catch (error) {
    // The page was opened during a pause.
    if (error.state === "tutorial" && !config.tutorial) return location.reload();
    if (error.state && error.state !== "tutorial") {
      setProgress({ ...progress, state: error.state });
      await show(null);
    } else showProblem(error.message);
  }
  busy = byId("work").inert = false;
  render();
  form.focus();
}

async function open(assignment) {
  const [item, latest] = await Promise.all([fetchItem(assignment), server.progress()]);
  setProgress(latest);
  await show(item);
}

async function goTo(number) {
  const [item, latest] = await Promise.all([server.answered(number), server.progress()]);
  learn(item);
  setProgress(latest);
  await show(item);
}

async function resume() {
  await flush();
  setProgress(await server.progress());
  await show(await server.next());
}

/** A rater who arrives first decides between the answers that their devices disagree on. */
async function arrive() {
  await flush();
  const { lost } = await review();
  setProgress(await server.progress());
  const conflict = progress.state !== "closed" && allEntries().find(({ state }) => state === "conflict");
  if (lost) showProblem(say("lost"));
  await show(await (conflict ? fetchItem(conflict.assignment) : server.next()));
}

/** Saves the item on the screen. Gives the receipt, or null if the rater must first choose. */
async function store() {
  const receipt = await desk.save();
  setProgress(receipt.progress);
  byId("instructions").open = false;
  if (!desk.inConflict) return receipt;
  form.bringIntoView();
  return null;
}

async function save() {
  const receipt = await store();
  if (!receipt) return;
  if (sheet) return show(receipt.next && ((await sheet.following(desk.item, progress.done, server)) ?? receipt.next));
  if (revising && revising < progress.done) return goTo(revising + 1);
  await show(receipt.next);
}

async function passOn() {
  const { assignment, revision } = desk.item;
  const [item, latest] = await Promise.all([fetchItem(assignment), server.progress()]);
  setProgress(latest);
  // Enter confirmed the answer that was shown, so a later one from elsewhere must be seen first.
  if (item.revision > revision) return;
  if (sheet && progress.state === "closed" && sheet.beside(item, +1)) return open(sheet.beside(item, +1).assignment);
  const following = progress.state !== "closed" && (await sheet?.following(item, progress.done, server));
  if (following) return show(following);
  await (!sheet && revising && revising < progress.done ? goTo(revising + 1) : resume());
}

function submit() {
  if (!desk.item) return;
  if (desk.inConflict && progress.state !== "closed") return showProblem(say("choose"));
  if (form.isLocked || (desk.item.number && !desk.isChanged)) return act(passOn);
  const missing = form.missing();
  if (missing) showProblem(missing);
  else act(save);
}

/**
 * A complete change is saved on the way out, and any other stays a draft. So does the first answer
 * to a single item, as the rater may only be looking something up, and is brought back to it anyway.
 */
function leave(move) {
  act(async () => {
    const mustSave = desk.isChanged && (sheet || desk.item.number) && desk.isComplete;
    if (!mustSave || (await store())) await move();
  });
}

async function goBack() {
  const { item } = desk;
  const preceding = item && sheet?.beside(item, -1);
  if (preceding) return open(preceding.assignment);
  setProgress(await server.progress());
  const after = item && (sheet ? sheet.firstNumber() : item.number);
  const number = after ? after - 1 : progress.done;
  if (number) await goTo(number);
  else showProblem(say("first"));
}

function decide(choice) {
  act(async () => {
    if (choice !== "keep-own") discard(desk.item.assignment);
    else prefer(desk.item);
    if (choice === "discard") return;
    if (desk.isChanged && !(desk.isComplete && (await store()))) return;
    await arrive();
  });
}

/** Learns what happened while the rater was away or offline, without taking the screen from them. */
async function catchUp() {
  if (busy || isCatchingUp || config.preview) return;
  if (!desk.item) return act(resume);
  isCatchingUp = true;
  try {
    const { assignment } = desk.item;
    await flush();
    await fetchItem(assignment);
    await sheet?.refresh(server);
    setProgress(await server.progress());
  } catch (error) {
    if (error.state) act(resume); // It fails too, and says why.
  }
  isCatchingUp = false;
}

function highlight(on) {
  document.body.classList.toggle("highlighting", on);
  byId("highlight")?.setAttribute("aria-pressed", on);
  remember("highlight", on);
}

function onClick(id, action) {
  byId(id)?.addEventListener("click", (event) => {
    // The second click of a double click could save the next item unread.
    if (busy || (id === "submit" && event.detail > 1)) return;
    form.focus();
    action();
  });
}

ignoreEarlyScores(() => busy, () => showProblem(say("too-early")));
listenToKeys(form.focus);
highlight(recall("highlight") ?? config.highlight);
if (config.tutorial) {
  const { practise } = await import("./tutorial.js");
  await practise(server).catch(() => {}); // Whatever stopped it stops `arrive` too, which says why.
}

onClick("submit", submit);
onClick("back", () => leave(goBack));
onClick("flag", form.toggleFlag);
onClick("annotate", form.comment);
onClick("highlight", () => highlight(!document.body.classList.contains("highlighting")));
for (const id of ["list", "show-others"]) onClick(id, () => openList(progress.done));
byId("tasks")?.addEventListener("click", (event) => {
  if (busy || !desk.isChanged || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  leave(() => location.assign(byId("tasks").href));
});
addEventListener("chosen", ({ detail }) => leave(detail ? () => open(detail) : resume));
addEventListener("choice", ({ detail }) => decide(detail));

byId("work").addEventListener("input", () => showProblem(""));
for (const type of ["input", "entry", "saved", "connection"]) addEventListener(type, render);
addEventListener("saved", ({ detail }) => setProgress({ ...progress, done: detail.number }));
addEventListener("online", catchUp);
addEventListener("visibilitychange", () => document.hidden || catchUp());
addEventListener("pageshow", ({ persisted }) => persisted && location.reload()); // It has missed events.
setInterval(() => {
  const isWaiting = (!desk.item && progress.state === "paused") || allEntries().some(isSubmitted);
  if (isWaiting && progress.state !== "revoked") catchUp();
}, POLL);
addEventListener("beforeunload", (event) => {
  // It would wait in this browser, but nothing would bring the rater back to it.
  const waits = ({ state, base }) => state === "unsent" || (state === "draft" && base > 0);
  if (!config.preview && (allEntries().some(waits) || !allOutliveThePage())) event.preventDefault();
});

await act(arrive);
byId("instructions").open = progress.done === 0 && desk.item !== null && !config.tutorial;
