// In MQM's palette: which of the translations the open error is marked in.
import { element, say } from "../../page.js";
import { letter } from "../rows.js";
import { button } from "./controls.js";

/** `open` gets the error that stands for all of them after a change. */
export function sharing(board, open) {
  const { errors } = board;
  const isIn = (column) => errors.linked(board.active).some((error) => error.column === column);

  function toggle(column) {
    const { active } = board;
    const others = errors.linked(active).filter((error) => error.column !== column);
    if (!isIn(column)) errors.share(active, errors.twins(active).filter((twin) => twin.column === column));
    else if (others.length) errors.remove(...errors.linked(active).filter((error) => error.column === column));
    open(errors.all.includes(active) ? active : others[0]);
  }

  function toggleAll() {
    const { active } = board;
    if (errors.twins(active).every(({ column }) => isIn(column))) {
      errors.remove(...errors.linked(active).filter((error) => error !== active));
    } else errors.share(active);
    open(active);
  }

  const buttons = board.columns.map(({ name }, column) => button({ "aria-label": name }, () => toggle(column), letter(column)));
  const all = button({}, toggleAll, element("kbd", {}, "A"), say("in-all"));
  return {
    node: element("div", { class: "sharing", role: "group", "aria-label": say("marked-in") }, element("span", {}, say("marked-in")), ...buttons, all),
    toggleAll,
    show(error) {
      if (!error) return;
      const possible = [error, ...errors.twins(error)].map(({ column }) => column);
      buttons.forEach((node, column) => {
        node.setAttribute("aria-pressed", isIn(column));
        node.disabled = !possible.includes(column) && !isIn(column);
        node.title = node.disabled ? say("lacks-words") : "";
      });
    },
  };
}
