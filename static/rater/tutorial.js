// Practice items. Each answer is checked, and the expected one is shown with its explanation.
import { isolatePlaceholders } from "../placeholders.js";
import { form } from "./form.js";
import { byId, config, element, say } from "./page.js";
import { showProblem } from "./status.js";

const { draw } = await import(config.screen);

function showVerdict(item, { agrees, may_go_on, expected, explanation }) {
  const model = draw(item);
  const verdict = "edited" in expected ? "example" : agrees ? "agrees" : may_go_on ? "differs" : "try-again";
  const notice = element(
    "div",
    { class: `notice ${agrees ? "success" : "warning"}`, role: "status" },
    element("strong", {}, say(verdict)),
    isolatePlaceholders(element("p", { class: "text", dir: "auto" }, explanation)),
  );
  const answer = element("div", { class: "expected", inert: "" }, ...model.nodes.filter(Boolean));
  byId("verdict")?.remove();
  byId("stage").append(element("section", { id: "verdict" }, notice, element("h2", {}, say("expected")), answer));
  model.write(expected);
  byId("verdict").scrollIntoView({ block: "nearest" });
}

/** The id of the next of the two buttons that is clicked. */
function nextClick() {
  const listening = new AbortController();
  return new Promise((resolve) => {
    for (const id of ["submit", "skip"]) {
      // The second click of a double click would go on before the explanation is read.
      byId(id).addEventListener("click", ({ detail }) => detail > 1 || resolve(id), { signal: listening.signal });
    }
  }).finally(() => listening.abort());
}

/** Resolves to false if the rater skips the rest. */
async function work(item, server) {
  form.draw({ ...item, assignment: `practice-${item.assignment}` });
  form.label("check");
  form.bringIntoView();
  for (let passed = false; (await nextClick()) === "submit"; ) {
    if (passed) return true;
    form.focus();
    const missing = form.missing();
    showProblem(missing ?? "");
    if (missing) continue;
    try {
      const verdict = await server.attempt(item.assignment, form.read());
      if ((passed = verdict.may_go_on)) form.label("go-on");
      else form.write({ ...form.read(), unlocked: true }); // Also scores that would be final.
      form.focus();
      showVerdict(item, verdict);
    } catch (error) {
      showProblem(error.message);
    }
  }
  return false;
}

export async function practise(server) {
  const { size, is_required, items } = await server.tutorial();
  document.body.classList.add("practising");
  byId("skip").hidden = is_required;
  byId("saved").textContent = say("not-counted");
  byId("instructions").open = true;
  try {
    for (const item of items) {
      Object.assign(byId("progress"), { max: size, value: item.assignment - 1 });
      byId("count").textContent = say("practice", { number: item.assignment, size });
      if (!(await work(item, server))) return await server.skip();
    }
  } finally {
    document.body.classList.remove("practising");
    byId("skip").hidden = true;
  }
}
