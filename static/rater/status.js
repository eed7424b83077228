// What the page says about the work as a whole. It is all worked out anew from the entries each time.
import { desk } from "./desk.js";
import { allEntries, allOutliveThePage } from "./entries.js";
import { byId, config, say } from "./page.js";

let isConnected = true;
let problem = "";

/** A screen reader would repeat a text that is set again. */
function setText(node, text) {
  if (node.textContent !== text) node.textContent = text;
}

function showSaved(entries, { state }) {
  let word = entries.length || desk.hasStrayText ? "unsaved" : "saved";
  if (desk.isSending && isConnected) word = "saving";
  // The campaign of a link that no longer works may have been deleted.
  const isUnknown = state === "revoked" && word === "saved";
  byId("saved").dataset.state = word;
  setText(byId("saved"), config.author || isUnknown ? "" : say(config.preview ? "not-stored" : word));

  const count = entries.filter(({ assignment }) => assignment !== desk.item?.assignment).length;
  byId("others").hidden = !count || state === "revoked" || Boolean(config.preview);
  setText(byId("others").firstElementChild, say("others-unsaved", { count }));
}

function showCount({ done, expected, fixed }) {
  // In a pool, how many are left depends on the other raters.
  const hasTarget = fixed && expected > 0;
  const number = desk.item?.number;
  const phrase = number ? "revising" : hasTarget ? "count" : "count-alone";
  Object.assign(byId("progress"), { max: expected || 1, value: done, hidden: !hasTarget });
  setText(byId("count"), done || desk.item ? say(phrase, { done, expected, number }) : "");
}

function showEnding(entries, { state, done }, code) {
  const unfinished = entries.length ? "unfinished" : "no-work";
  const reason = state !== "open" ? state : done && !entries.length ? "finished" : unfinished;
  const advice = config.crowd && reason === "no-work" ? "no-code" : `${reason}-more`;
  const more = [say(code ? "code" : advice)];
  if (entries.length && state !== "open") more.unshift(say(`${state}-unsaved`));
  setText(byId("ending").children[0], say(reason));
  setText(byId("ending").children[1], more.join(" "));
  Object.assign(byId("code"), { hidden: !code, textContent: code ?? "" });
}

export function showStatus(progress, code) {
  const entries = allEntries();
  showSaved(entries, progress);
  showCount(progress);
  if (!desk.item) showEnding(entries, progress, code);
  byId("back").hidden = progress.state === "revoked";
  byId("list").hidden = progress.state === "revoked" || Boolean(config.preview);
}

export function showProblem(text = problem) {
  problem = text;
  const isWaiting = allEntries().some(({ state }) => state === "unsent");
  const offline = !isWaiting ? "unreachable" : allOutliveThePage() ? "offline" : "offline-stay";
  setText(byId("problem"), problem || (isConnected ? "" : say(offline)));
}

addEventListener("connection", ({ detail }) => {
  isConnected = detail;
  showProblem();
});
