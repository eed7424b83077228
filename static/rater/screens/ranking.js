// A rank for each translation. The texts stay where they are, and a line sums up the order.
import { element, say } from "../page.js";
import { scaleControl } from "../scale.js";
import { beside, candidateName, passage } from "../texts.js";
import { goTo, letter, moveByArrows, rows } from "./rows.js";

export function draw(item) {
  const count = item.candidates.length;
  const scale = { low: 1, high: count, labels: count > 1 ? { 1: say("best"), [count]: say("worst") } : {} };
  const names = item.candidates.map((_, index) => candidateName(item, index));
  const controls = names.map((name, index) =>
    scaleControl(scale, name, () => goTo(controls[index + 1]), say("rank", { name })),
  );
  const ranks = () => controls.map(({ value }) => value);
  const order = element("p", { class: "order", role: "status" });
  const list = rows(item, "ranked", (index) => controls[index].node);
  list.prepend(order);

  function showOrder() {
    order.textContent = count > 1 ? inOrder(ranks()) : say("all-identical");
  }

  function write({ scores = [] }) {
    // The API takes ranks with gaps, such as 1 and 5 for two texts.
    const fitting = scores.some((rank) => rank > count) ? withoutGaps(scores) : scores;
    controls.forEach((control, index) => (control.value = count === 1 ? 1 : (fitting[index] ?? null)));
    showOrder();
  }

  list.addEventListener("input", showOrder);
  moveByArrows(list, () => controls);
  write({});
  return {
    nodes: [beside(passage(item), list)],
    read: () => ({ scores: ranks() }),
    write,
    focus: () => controls[Math.max(0, ranks().indexOf(null))].focus({ preventScroll: true }),
    missing() {
      const index = ranks().indexOf(null);
      if (index < 0) return null;
      goTo(controls[index]);
      return say("missing-rank", { name: names[index] });
    },
  };
}

const withoutGaps = (ranks) => ranks.map((rank) => rank && 1 + ranks.filter((other) => other && other < rank).length);

function inOrder(ranks) {
  const used = [...new Set(ranks)].filter((rank) => rank !== null).sort();
  const tied = used.map((rank) => ranks.flatMap((own, index) => (own === rank ? letter(index) : [])));
  if (tied.flat().length < 2) return say("ties");
  return say("order", { order: tied.map((texts) => texts.join(" = ")).join("  >  ") });
}
