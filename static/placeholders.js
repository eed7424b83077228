// Placeholders and tags in a string that is being localised. Their brackets and signs take the
// direction of the words around them, so in right-to-left text they fall apart unless isolated.

const KINDS = [
  /<\/?(?:[A-Za-z][\w:.-]*|\d{1,2})(?:\s+[\w:.-]+\s*=\s*(?:"[^"<>]*"|'[^'<>]*'|[^\s"'<>]+))*\s*\/?>/, // <b> <x id="1"/>
  /&(?:[A-Za-z]\w{1,30}|#\d{1,7}|#x[\dA-Fa-f]{1,6});/, // &amp;
  /\{\{\{?[^{}\n]{1,80}\}\}\}?|\{%[^{}\n]{1,80}%\}/, // {{name}} {% url %}
  /[$%#]?\{(?:[\w.]*(?:[:!][^{}\s]{1,30}|, ?(?:number|date|time)[^{}\n]{0,30})?| ?\$[\w-]+ ?)\}/, // {0} ${name} {n:.2f}
  /%(?:\d+\$|\(\w+\))[-+#0]?\d*(?:\.\d+)?(?:ll?|z)?[A-Za-z@]/, // %1$s %(name)s
  /%[A-Z_]{3,}%|\$[A-Z_]{2,}\$|%%/, // %NAME% $NAME$
  // After a number the sign means per cent, as in "50%ige", and in an address it starts a byte.
  /(?<!\d)%(?:[sd@](?!\d)|[-+#]?\d*(?:\.\d+)?(?:ll?|z)?[sdiufgxc](?![A-Za-z\d]))/, // %s %.2f
];
const NUMBERED = /(?<![\d%])%L?[1-9](?![\w%]|[.,]\d)/; // Qt's %1
const WRITES_PER_CENT_FIRST = /^(tr|eu|ku)\b/;

const anyOf = (patterns) => new RegExp(patterns.map(({ source }) => source).join("|"), "g");
const [UNNUMBERED, ALL] = [anyOf(KINDS), anyOf([...KINDS, NUMBERED])];

/** Each one's `{start, end}`. */
export function placeholdersIn(text, language) {
  const found = text.matchAll(WRITES_PER_CENT_FIRST.test(language) ? UNNUMBERED : ALL);
  return Array.from(found, ({ index, 0: { length } }) => ({ start: index, end: index + length }));
}

/** Wraps each placeholder in the node, along with any marks in it. No character is added. */
export function isolatePlaceholders(node) {
  const places = placeholdersIn(node.textContent, node.lang);
  const walker = document.createTreeWalker(node, NodeFilter.SHOW_TEXT);
  const parts = [];
  for (let start = 0; places.length && walker.nextNode(); start += walker.currentNode.length) {
    parts.push({ text: walker.currentNode, start });
  }
  const range = new Range();
  // From the end, so that the offsets of those that are left stay true.
  for (const { start, end } of places.reverse()) {
    while (parts.at(-1).start >= end) parts.pop();
    range.setEnd(parts.at(-1).text, end - parts.at(-1).start);
    while (parts.at(-1).start > start) parts.pop();
    range.setStart(parts.at(-1).text, start - parts.at(-1).start);
    const wrapper = Object.assign(document.createElement("bdi"), { className: "placeholder" });
    wrapper.append(range.extractContents());
    range.insertNode(wrapper);
  }
  return node;
}
