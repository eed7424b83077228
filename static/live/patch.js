// Brings a part of the page up to date by changing only what differs. Elements that stay keep what
// the browser knows of them: their scroll position, focus, selection and what was typed.

// An element stays only if it is the same thing, so that the focus never ends up on another action.
const IDENTITY = ["id", "name", "type", "action", "formaction", "href", "data-copy"];
// What the page has loaded into a fold by itself is not in the server's copy.
const LEFT_ALONE = "[hx-preserve], details[hx-get], input[name=once]";

function identity(node) {
  if (node.nodeType !== Node.ELEMENT_NODE) return node.nodeName;
  const heading = node.querySelector(":scope > :is(h2, summary)")?.textContent.replace(/[\d,.]/g, "");
  const choice = node.matches("button, option, [type=checkbox], [type=radio]") && node.value;
  return JSON.stringify([node.nodeName, node.classList[0], heading, choice, IDENTITY.map((name) => node.getAttribute(name))]);
}

export function patch(old, fresh) {
  if (old.nodeType !== Node.ELEMENT_NODE) return patchText(old, fresh.data);
  if (old.matches(LEFT_ALONE)) return;
  const followsEnd = old.matches("pre") && old.scrollTop > 0 && old.scrollTop + old.clientHeight > old.scrollHeight - 2;
  patchAttributes(old, fresh);
  patchChildren(old, fresh);
  if (followsEnd) old.scrollTop = old.scrollHeight;
}

function patchText(old, text) {
  if (text.startsWith(old.data)) old.appendData(text.slice(old.length));
  else old.data = text;
}

function patchAttributes(old, fresh) {
  for (const name of new Set([...old.getAttributeNames(), ...fresh.getAttributeNames()])) {
    if (name === "open" || old.getAttribute(name) === fresh.getAttribute(name)) continue;
    if (fresh.hasAttribute(name)) old.setAttribute(name, fresh.getAttribute(name));
    else old.removeAttribute(name);
  }
}

function patchChildren(old, fresh) {
  const [had, wanted] = [old, fresh].map((parent) => [...parent.childNodes].map((node) => ({ node, key: identity(node) })));
  const surplus = new Map();
  const count = ({ key }, step) => surplus.set(key, (surplus.get(key) ?? 0) + step);
  for (const child of had) count(child, 1);
  for (const child of wanted) count(child, -1);

  let next = 0;
  for (const child of wanted) {
    const canGo = ({ node, key }) => key !== child.key && (node.nodeType !== Node.ELEMENT_NODE || surplus.get(key) > 0);
    for (; had[next] && canGo(had[next]); next++) {
      count(had[next], -1);
      had[next].node.remove();
    }
    if (had[next]?.key === child.key) {
      patch(had[next++].node, child.node);
    } else {
      count(child, 1);
      old.insertBefore(child.node, had[next]?.node ?? null);
    }
  }
  for (const { node } of had.slice(next)) node.remove();
}
