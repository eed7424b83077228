// The item on the screen and the answer being given to it, which is kept as a draft.
import { activeSeconds, startClock } from "./clock.js";
import { fit } from "./fit.js";
import { byId, config, say } from "./page.js";
import { recall, remember } from "./storage.js";

const { draw } = await import(config.screen);
const { drawWhole } = config.byDocument ? await import("./document.js") : {};
const TOOLS = ["submit", "annotate", "flag", "highlight"];

let item = null;
let screen = null;
let untouched = "";

const flagged = () => byId("flag").getAttribute("aria-pressed") === "true";
const read = () => ({ ...screen.read(), comment: byId("comment").value, flagged: flagged() });

function setFlag(on) {
  byId("flag").setAttribute("aria-pressed", on);
  byId("stage").classList.toggle("flagged", on);
}

function write(answer) {
  screen.write(answer);
  setFlag(Boolean(answer.flagged));
  byId("comment").value = answer.comment ?? "";
  byId("remark").hidden = !answer.comment;
}

function showWork(on) {
  byId("work").hidden = !on;
  byId("ending").hidden = on;
  for (const id of TOOLS) byId(id)?.toggleAttribute("hidden", !on);
}

export const form = {
  get item() {
    return item;
  },
  get changed() {
    return item !== null && JSON.stringify(read()) !== untouched;
  },
  answer: () => ({ ...read(), seconds: activeSeconds() }),
  missing: () => (flagged() ? null : screen.missing()),
  focus: () => screen?.focus(),

  show(next) {
    item = next;
    screen = item.whole ? drawWhole(item) : draw(item);
    byId("stage").replaceChildren(...screen.nodes.filter(Boolean));
    byId("stage").dataset.assignment = item.assignment;
    write(item.answer ?? {});
    untouched = JSON.stringify(read());
    const draft = recall(`draft:${item.assignment}`);
    if (draft) write(draft);
    startClock(draft?.seconds);
    showWork(true);
    fit();
    if (byId("above")?.firstChild) byId("stage").scrollIntoView({ block: byId("stage").offsetHeight > innerHeight / 1.5 ? "start" : "center" });
    else scrollTo(0, 0);
    screen.focus();
  },

  end(reason) {
    item = screen = null;
    delete byId("stage").dataset.assignment;
    byId("ending").firstElementChild.textContent = say(reason);
    byId("ending").children[1].textContent = say(`${reason}-more`);
    showWork(false);
    byId("ending").focus();
  },

  showCode(code) {
    byId("ending").children[1].textContent = say("code");
    Object.assign(byId("code"), { hidden: false, textContent: code });
  },

  keepDraft() {
    // Looking at an old answer needs no draft, which could hide a revision made elsewhere.
    const key = `draft:${item?.assignment}`;
    if (item && (!item.answer || form.changed || recall(key))) remember(key, form.answer());
  },

  toggleFlag() {
    setFlag(!flagged());
    byId("stage").dispatchEvent(new Event("input", { bubbles: true }));
  },

  comment() {
    byId("remark").hidden = false;
    byId("comment").focus();
  },
};
