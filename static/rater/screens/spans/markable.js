// A text in which a rater points at places by mouse, finger or keyboard, and sees the errors.
import { config, element } from "../../page.js";
import { follow } from "../../pointer.js";
import { sentence } from "../../texts.js";
import { unitsOf, wordsOf } from "../../words.js";
import { errorMark, maskOf } from "./painting.js";
import { between, hull, overlap, selectionIn, tidied } from "./units.js";

const STEADY = 4; // Pixels that a mouse may slip during a click.
const bounds = (places) => places.flatMap(({ start, end }) => [start, end]);

/**
 * Reports with bubbling events: `moved`, `leave` and `pick`. The detail of `pick` is what `place` gives,
 * and `inAll` if Shift was held.
 */
export class Markable {
  #errors = [];
  #twin = null; // The words of an error that was just marked in another translation.
  #anchor = null; // The cursor reaches from the anchor to the head.
  #head = null;
  #showsCursor = false;

  constructor(side, text, label, differences = []) {
    const { lang } = config.languages[side];
    Object.assign(this, { side, text });
    this.graphemes = unitsOf(text, lang, "grapheme");
    this.words = wordsOf(text, lang);
    this.placeholders = this.words.filter(({ isPlaceholder }) => isPlaceholder);
    this.differs = maskOf(text, differences);
    this.paragraph = sentence(side);
    this.voice = element("span", { class: "unseen", "aria-live": "polite", lang });
    // As an application, it gets the arrow keys that a screen reader would otherwise keep.
    const attributes = { class: "markable", tabindex: 0, role: "application", "aria-label": label };
    this.node = element("div", attributes, this.paragraph, this.voice);
    this.node.addEventListener("keydown", (event) => this.#move(event));
    this.node.addEventListener("copy", (event) => this.#copy(event));
    this.node.addEventListener("pointerdown", (event) => this.#press(event));
    // A double click is two clicks, and must not select a word by the browser's own rules.
    this.node.addEventListener("mousedown", (event) => event.detail > 1 && event.preventDefault());
  }

  /** What the rater points at. It is `drawn` if they gave both its ends, not just a word. */
  get place() {
    const selection = selectionIn(this.paragraph);
    const selected = selection && tidied(selection, this.graphemes);
    if (selected) return { side: this.side, ...selected, drawn: true };
    return this.#head && { side: this.side, ...hull(this.#anchor, this.#head), drawn: this.#anchor !== this.#head };
  }

  focus() {
    this.node.focus({ preventScroll: true });
  }

  /** Put the cursor on a place, so that the keys go on from there. */
  rest({ start, end }) {
    this.#anchor = this.#head = { start, end };
  }

  /** `active` holds those of the errors that are being classified. */
  show(errors, active, twin = null) {
    this.#twin = twin;
    const own = errors.filter(({ side, start }) => side === this.side && start !== null);
    // A span from a script may end inside a placeholder, which is still painted in one piece.
    this.#errors = own.map((error) => ({
      ...this.placeholders.filter((placeholder) => overlap(placeholder, error)).reduce(hull, error),
      severity: error.severity,
      isActive: active.includes(error),
    }));
    this.#paint();
  }

  /** Without painting anew, which would take the word from under a pointer. */
  hideTwin() {
    this.#twin = null;
    for (const piece of this.paragraph.querySelectorAll(".twin")) piece.classList.remove("twin");
  }

  #paint() {
    const cursor = this.#showsCursor && this.#head ? hull(this.#anchor, this.#head) : { start: 0, end: 0 };
    const cuts = bounds([...this.words, cursor]);
    const starts = new Set(this.words.map(({ start }) => start));
    const isolated = new Set(this.placeholders.map(({ start }) => start));
    const piece = (place) => {
      const node = element("span", {}, this.text.slice(place.start, place.end));
      node.classList.toggle("word", starts.has(place.start));
      node.classList.toggle("placeholder", isolated.has(place.start));
      node.classList.toggle("cursor", overlap(place, cursor));
      node.classList.toggle("differs", Boolean(this.differs[place.start]));
      node.classList.toggle("twin", this.#twin !== null && overlap(place, this.#twin));
      return Object.assign(node, { place });
    };
    this.paragraph.replaceChildren();
    for (const run of between([0, this.text.length, ...bounds(this.#errors)])) {
      const errors = this.#errors.filter((error) => overlap(error, run));
      const parent = errors.length ? this.paragraph.appendChild(errorMark(errors)) : this.paragraph;
      const inside = cuts.filter((at) => at > run.start && at < run.end);
      for (const place of between([run.start, run.end, ...inside])) parent.append(piece(place));
    }
  }

  #report(type, detail) {
    this.node.dispatchEvent(new CustomEvent(type, { detail, bubbles: true }));
  }

  #pieceAt({ clientX, clientY }) {
    const node = document.elementFromPoint(clientX, clientY);
    return this.paragraph.contains(node) ? node.place : undefined;
  }

  #wordAt(place) {
    return place && this.words.find((word) => overlap(word, place));
  }

  #press(down) {
    const piece = this.#pieceAt(down);
    // The text is painted anew during a sweep, and the finger's events would go with the old word.
    if (down.pointerType !== "mouse") this.paragraph.setPointerCapture(down.pointerId);
    if (down.shiftKey) getSelection().removeAllRanges(); // The browser would select from the last click to here.
    this.#showsCursor = false;
    this.#anchor = this.#head = this.#wordAt(piece);
    follow(down, {
      sweep: (event) => this.#sweep(event),
      release: (up) => {
        if (Math.hypot(up.clientX - down.clientX, up.clientY - down.clientY) < STEADY) getSelection().removeAllRanges();
        this.#release(piece, up.shiftKey);
      },
      cancel: () => {
        this.#anchor = this.#head = null;
        this.#showsCursor = false;
        this.#paint();
      },
    });
  }

  /** A finger cannot select as a mouse does, so it sweeps over whole words. */
  #sweep(event) {
    const word = this.#wordAt(this.#pieceAt(event));
    if (!word || word === this.#head) return;
    this.#anchor ??= word;
    this.#head = word;
    this.#showsCursor = true;
    this.#paint();
  }

  #release(piece, inAll) {
    let { place } = this;
    if (!place?.drawn && piece && this.#errors.some((error) => overlap(error, piece))) {
      place = { side: this.side, ...piece, drawn: false };
    }
    this.#showsCursor = false;
    getSelection().removeAllRanges();
    this.focus();
    if (place) this.#report("pick", { ...place, inAll });
    else this.#paint();
  }

  #move(event) {
    const { key, shiftKey } = event;
    const command = event.ctrlKey || event.metaKey;
    const all = command && key.toLowerCase() === "a";
    if (!all && !/^(Arrow|Home|End)/.test(key)) return;
    event.preventDefault();
    const head = all ? this.words.at(-1) : this.#unitAfter(key, command || event.altKey);
    if (!head) return /Up|Down/.test(key) && !shiftKey && this.#report("leave", key);
    this.#anchor = all ? this.words[0] : shiftKey ? (this.#anchor ?? head) : head;
    this.#head = head;
    this.#showsCursor = true;
    this.#paint();
    this.paragraph.querySelector(".cursor")?.scrollIntoView({ block: "nearest" });
    this.voice.textContent = this.text.slice(...bounds([this.place]));
    this.#report("moved");
  }

  #unitAfter(key, byLetter) {
    const units = byLetter ? this.graphemes : this.words;
    const forward = this.paragraph.dir === "rtl" ? "ArrowLeft" : "ArrowRight";
    const head = this.#head;
    if (key === "Home" || (!head && [forward, "ArrowDown"].includes(key))) return units[0];
    if (key === "ArrowUp" || key === "ArrowDown") return head && this.#wordOnNextLine(key === "ArrowUp" ? -1 : 1);
    if (key === "End" || !head) return units.at(-1);
    return key === forward ? units.find(({ start }) => start >= head.end) : units.findLast(({ end }) => end <= head.start);
  }

  #wordOnNextLine(direction) {
    const pieces = [...this.paragraph.querySelectorAll("span")];
    const from = pieces.find(({ place }) => overlap(place, this.#head)).getBoundingClientRect();
    let nearest = null;
    for (const piece of pieces.filter(({ classList }) => classList.contains("word"))) {
      const to = piece.getBoundingClientRect();
      const lines = Math.round((direction * (to.top - from.top)) / from.height);
      const distance = lines * 1e5 + Math.abs(to.left + to.right - from.left - from.right);
      if (lines > 0 && !(nearest?.distance <= distance)) nearest = { distance, place: piece.place };
    }
    return this.#wordAt(nearest?.place);
  }

  /** Selecting marks an error, so this is how a rater takes a word to a dictionary. */
  #copy(event) {
    if (!this.place) return;
    event.preventDefault();
    event.clipboardData.setData("text/plain", this.text.slice(...bounds([this.place])));
  }
}
