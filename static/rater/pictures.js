// Loads pictures one after the other, so that slow ones never take all of the browser's connections.

export class PictureQueue {
  #waiting = new Map(); // Each picture's address. The first is being loaded.

  add(image, url) {
    if (this.#waiting.has(image)) return;
    this.#waiting.set(image, url);
    if (this.#waiting.size === 1) this.#loadFirst();
  }

  /** One that has arrived stays as it is. */
  cancel(image) {
    if (!this.#waiting.has(image)) return;
    image.removeAttribute("src");
    this.#finish(image);
  }

  #finish(image) {
    const [first] = this.#waiting.keys();
    this.#waiting.delete(image);
    image.onload = image.onerror = null;
    if (image === first && this.#waiting.size) this.#loadFirst();
  }

  #loadFirst() {
    const [[image, url]] = this.#waiting;
    image.onload = image.onerror = () => this.#finish(image);
    image.src = url;
  }
}
