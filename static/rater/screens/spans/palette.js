// The categories and severities to choose from for one error. Each category has a number to type.
import { config, element, say } from "../../page.js";
import { button, isOwnMark, keyOf } from "./controls.js";

/** Numbers of equal length, so that none is the start of another. */
const numbered = (list) => list.map((entry, index) => [`${(list.length > 9 ? 100 : 1) + index}`, entry]);

function groupsOf(categories) {
  const groups = new Map();
  for (const [category, label] of categories) {
    // Categories outside any group share the one without a name.
    const [, group = "", name] = label.match(/^(?:([^/]*)\/)?(.*)$/);
    groups.set(group, [...(groups.get(group) ?? []), { category, name }]);
  }
  return numbered([...groups]).map(([code, [title, members]]) => ({
    title,
    members: numbered(members).map(([own, member]) => ({ ...member, code: members.length > 1 ? code + own : code })),
  }));
}

/** `set` gets `{category}` or `{severity}`. `sharing` is a node to stand beside the severities. */
export function palette(set, remove, sharing) {
  const groups = groupsOf(config.options.categories);
  const members = groups.flatMap((group) => group.members);
  const choices = new Map();
  let typed = "";

  function choice(field, value, key, name) {
    const label = element("span", { dir: "auto" }, name);
    const node = button({ class: field === "severity" ? value : "" }, () => set({ [field]: value }), element("kbd", {}, key), label);
    choices.set(node, { field, value, key });
    return node;
  }

  function group({ title, members }) {
    const buttons = members.map(({ category, code, name }) => choice("category", category, code, name));
    return element("fieldset", {}, element("legend", { dir: "auto" }, title || say("ungrouped")), ...buttons);
  }

  function narrow(digits) {
    typed = digits;
    for (const [node, { field, key }] of choices) {
      node.classList.toggle("reachable", field === "category" && typed !== "" && key.startsWith(typed));
    }
  }

  const subject = element("p");
  const severities = config.options.severities.map((name) => choice("severity", name, keyOf(name), say(name)));
  const drop = button({}, remove, element("kbd", {}, say("delete-key")), say("remove"));
  const categories = element("div", { class: "groups" }, ...groups.map(group));
  const node = element(
    "div",
    { class: "palette", role: "group", "aria-label": say("classify"), hidden: "" },
    element("div", { class: "row" }, subject, sharing, ...severities, drop),
    categories,
  );
  return {
    node,
    starts: (digit) => members.some(({ code }) => code.startsWith(digit)),
    show(error, quote) {
      node.hidden = !error;
      narrow("");
      if (!error) return;
      categories.hidden = isOwnMark(error);
      subject.replaceChildren(quote);
      for (const [button, { field, value }] of choices) button.setAttribute("aria-pressed", error[field] === value);
    },
    type(digit) {
      const found = members.filter(({ code }) => code.startsWith(typed + digit));
      if (found[0]?.code === typed + digit) set({ category: found[0].category });
      else narrow(found.length ? typed + digit : "");
    },
  };
}
