// An item's pictures, audio and video, and its note. They stand on every screen.
//
// A screen only leaves a place for them, since it is drawn anew for each segment, and a clip that
// several segments share has to play on.
import { byId, element, say } from "./page.js";
import { PictureQueue } from "./pictures.js";

const REWIND = 5; // Seconds.
const BEFORE_AIMING = 400; // Milliseconds after a screen appears, in which its parts may still move.
const stage = byId("stage");
const queue = new PictureQueue();
const figures = new Map(); // Those of the item on the stage, by their addresses.

/** Called at once after the screen is put on the stage: a player stops if it stays out of the page. */
export function showMedia(item) {
  if (item?.note) stage.prepend(note(item.note));
  if (item?.whole) return keepClip();
  const files = item?.media ?? [];
  for (const url of figures.keys()) if (!files.some((file) => file.url === url)) drop(url);
  for (const file of files) if (!figures.has(file.url)) figures.set(file.url, figure(file, file === files[0]));
  fillPlace();
}

function note(text) {
  return element("p", { class: "note", tabindex: 0 }, element("b", {}, say("note")), " ", element("bdi", {}, text));
}

/** The score for a whole document follows its last segment, whose clip may be the document's. */
function keepClip() {
  for (const [url, node] of figures) if (node.querySelector("img")) drop(url);
  if (figures.size) stage.prepend(element("div", { class: "media" }));
  fillPlace();
}

function fillPlace() {
  const place = stage.querySelector(".media:empty");
  place?.append(...figures.values());
  if (place && !stage.classList.contains("locked")) for (const each of place.querySelectorAll("button")) each.disabled = false;
}

// With fluency first, the place comes later than the rest.
new MutationObserver(fillPlace).observe(stage, { childList: true, subtree: true });

/** Ends its download too. A browser has only six connections to a site, and ratings need one. */
function drop(url) {
  const shown = figures.get(url).firstChild;
  figures.delete(url);
  if (shown.matches("img")) return queue.cancel(shown);
  shown.removeAttribute("src");
  shown.load();
}

function figure(file, isFirst) {
  const { shown, load, controls } = file.kind === "image" ? picture(file) : clip(file, isFirst);
  for (const [key, control] of isFirst ? Object.entries(controls) : []) {
    control.dataset.key = key;
    control.append(" ", element("kbd", {}, key.toUpperCase()));
  }
  const again = button("media-again", () => {
    failure.hidden = true;
    load();
  });
  const failure = element("p", { class: "notice warning", role: "alert", hidden: "" }, say("media-failed"), " ", again);
  shown.addEventListener("error", () => (failure.hidden = false));
  load();
  return element("figure", {}, shown, element("div", { class: "row" }, ...Object.values(controls)), failure);
}

/** A click leaves the focus at the rater's work, where Enter saves. */
function button(phrase, action) {
  const node = element("button", { class: "small" }, say(phrase));
  node.addEventListener("mousedown", (event) => event.preventDefault());
  node.addEventListener("click", action);
  return node;
}

function picture({ url }) {
  const shown = element("img", { alt: say("image") });
  shown.addEventListener("click", () => enlarge(url));
  const asked = performance.now();
  shown.addEventListener("load", () => shown.classList.toggle("own-shape", performance.now() - asked < BEFORE_AIMING));
  return { shown, load: () => queue.add(shown, url), controls: { p: button("enlarge", () => enlarge(url)) } };
}

function clip({ kind, url }, isFirst) {
  const shown = element(kind, { controls: "", playsinline: "", preload: isFirst ? "auto" : "none", "aria-label": say(kind) });
  // A failure is shown by the `error` event, and a pause before the start is none.
  const control = button("play", () => (shown.paused ? shown.play().catch(() => {}) : shown.pause()));
  for (const type of ["play", "pause", "emptied"]) {
    shown.addEventListener(type, () => (control.firstChild.textContent = say(shown.paused ? "play" : "pause")));
  }
  // MP4 and WebM also hold sound alone.
  shown.addEventListener("loadedmetadata", () => shown.classList.toggle("sound", shown.videoWidth === 0));
  giveKeysBack(shown);
  const rewind = button("rewind", () => (shown.currentTime = Math.max(shown.currentTime - REWIND, 0)));
  return { shown, load: () => (shown.src = url), controls: { p: control, j: rewind } };
}

/** A browser's player keeps the keys after a click on its controls, and tells the page only what it did. */
function giveKeysBack(player) {
  let before = null;
  player.addEventListener("focus", ({ relatedTarget }) => (before = relatedTarget));
  for (const type of ["play", "pause", "seeking", "volumechange", "ratechange", "fullscreenchange"]) {
    player.addEventListener(type, () => {
      const isClicked = matchMedia("(hover: hover)").matches && (player.matches(":hover") || type === "fullscreenchange");
      if (!isClicked || document.activeElement !== player || document.fullscreenElement) return;
      player.blur();
      before?.focus({ preventScroll: true });
    });
  }
}

function enlarge(url) {
  const close = element("button", { class: "primary" }, say("close-picture"));
  const dialog = element("dialog", { class: "enlarged", "aria-label": say("image") }, close, element("img", { src: url, alt: say("image") }));
  dialog.addEventListener("click", () => dialog.close());
  dialog.addEventListener("keydown", (event) => {
    event.stopPropagation(); // The shortcuts are for the page behind it.
    if (event.code === "KeyP" && !event.repeat && !event.ctrlKey && !event.metaKey) dialog.close();
  });
  dialog.addEventListener("close", () => {
    dialog.lastChild.removeAttribute("src");
    dialog.remove();
  });
  document.body.append(dialog);
  dialog.showModal();
}

const thumbnails = new PictureQueue();
const inSight = new IntersectionObserver((entries) => {
  for (const { target, isIntersecting } of entries) {
    if (!isIntersecting) thumbnails.cancel(target);
    else if (!target.naturalWidth) thumbnails.add(target, target.dataset.url);
  }
});

/** In a document's other rows, a segment without a transcript has its own picture or a word. */
export function standIn(item, others) {
  const [{ kind, url }] = item.media;
  const isShared = others.some((other) => other !== item && other.media?.[0].url === url);
  if (kind !== "image" || isShared) return element("i", { lang: document.documentElement.lang }, say(kind));
  const image = element("img", { class: "thumbnail", alt: say("image"), "data-url": url });
  inSight.observe(image);
  return image;
}
