// One box to translate in, which may start with a suggestion. It counts the keys pressed in it.
import { placeholdersIn } from "../../placeholders.js";
import { withDifferences } from "../diff.js";
import { isComposing } from "../keys.js";
import { byId, config, element, say } from "../page.js";
import { beside, inLanguage, passage } from "../texts.js";

const UNCOUNTED = ["Shift", "Control", "Alt", "AltGraph", "Meta", "CapsLock", "Tab", "Escape"];
const { longest } = config.options;

// Enter alone would accept the next suggestion unread when it is pressed twice.
byId("submit").querySelector("kbd").textContent = say("save-keys");

function matchNote(match, source) {
  const [marked] = withDifferences([match.source, source], config.languages.source.lang);
  const theirs = inLanguage("span", { class: "text" }, "source", marked);
  return element("p", { class: "match" }, element("b", {}, say("match", match)), " ", theirs);
}

function restoreButton(box, text) {
  const button = element("button", { class: "small" }, say("restore"));
  button.addEventListener("click", () => {
    box.select();
    box.focus();
    document.execCommand("insertText", false, text); // Unlike setting the value, it can be undone.
  });
  return button;
}

/** A box cannot isolate a part of its text, so right-to-left text with placeholders is repeated below it. */
function reading(text) {
  const { lang, dir } = config.languages.target;
  if (dir !== "rtl" || !placeholdersIn(text, lang).length) return [];
  return [element("h2", {}, say("reading")), inLanguage("p", { class: "text" }, "target", text)];
}

export function draw(item) {
  const [{ text, match }] = item.candidates;
  const name = say(text ? "from-offer" : "from-scratch");
  const hasLines = /[\r\n]/.test(item.source + text);
  const box = element(
    "textarea",
    { class: "sentence", rows: 4, "aria-label": name, translate: "no", ...config.languages.target },
    text,
  );
  const repeated = element("div", { class: "reading", "aria-hidden": true });
  const showReading = () => repeated.replaceChildren(...reading(box.value));
  let keystrokes = 0;
  box.addEventListener("input", showReading);
  box.addEventListener("keydown", (event) => {
    const shortcut = event.altKey && /^[a-z]$/i.test(event.key);
    // While an input method composes, Enter belongs to it.
    if (event.key === "Enter" && !isComposing(event)) {
      if (event.ctrlKey || event.metaKey) return;
      if (!hasLines) return event.preventDefault();
    }
    if (!shortcut && !UNCOUNTED.includes(event.key)) keystrokes++;
  });
  const card = element(
    "section",
    { class: "card candidate editor" },
    element("h2", {}, name),
    match && matchNote(match, item.source),
    box,
    repeated,
    text ? restoreButton(box, text) : null,
  );
  const both = beside(passage(item), card);
  // An input method starts only if the box has the focus before the first key.
  both.addEventListener("mouseup", ({ target }) => {
    const isIdle = getSelection().isCollapsed && !target.closest("button, textarea");
    if (isIdle && !matchMedia("(pointer: coarse)").matches) box.focus({ preventScroll: true });
  });
  showReading();
  return {
    nodes: [both],
    read: () => ({ edited: box.value, keystrokes }),
    write(answer) {
      box.value = answer.edited ?? text;
      keystrokes = answer.keystrokes ?? 0;
      showReading();
    },
    focus: () => box.focus({ preventScroll: true }),
    missing() {
      // The box has no `maxlength`, which would cut a pasted text short without a word.
      const { length } = [...box.value];
      if (box.value.trim() && length <= longest) return null;
      box.focus();
      return length > longest ? say("too-long", { length, longest }) : say("missing-text");
    },
  };
}
