// What is wrong with the page's layout as it stands, in words. Chromium and Firefox both run this.
() => {
  const faults = [];
  const root = document.documentElement;
  const area = document.querySelector("dialog:modal") ?? document.body;
  const shown = (node) => node.checkVisibility({ visibilityProperty: true }) && !node.closest(".unseen");
  const all = (selector) => [...area.querySelectorAll(selector)].filter(shown);
  const name = (node) => `“${(node.ariaLabel || node.textContent || node.outerHTML).trim().slice(0, 40)}”`;

  if (root.scrollWidth > root.clientWidth) faults.push("The page overflows sideways.");

  const walker = document.createTreeWalker(area, NodeFilter.SHOW_TEXT);
  while (walker.nextNode()) {
    const text = walker.currentNode;
    if (!shown(text.parentElement) || text.parentElement.closest("[translate=no]")) continue;
    const holder = (text.parentElement.closest("button, .scale, .palette, .card") ?? root).getBoundingClientRect();
    for (const { 0: word, index } of text.data.matchAll(/\p{L}{2,}/gu)) {
      const range = new Range();
      range.setStart(text, index);
      range.setEnd(text, index + word.length);
      const parts = [...range.getClientRects()].filter(({ width }) => width > 0);
      if (parts.some(({ top }) => top > parts[0].top + 2)) faults.push(`“${word}” is broken.`);
      if (parts.some(({ left, right }) => left < holder.left - 1 || right > holder.right + 1)) faults.push(`“${word}” sticks out.`);
    }
  }

  for (const scale of all(".scale")) {
    const labels = [...scale.querySelectorAll("small:not(:empty), .ticks span")];
    for (const [index, label] of labels.slice(1).entries()) {
      const [a, b] = [labels[index], label].map((node) => node.getBoundingClientRect());
      if (a.right > b.left && a.bottom > b.top + 1 && b.right > a.left) faults.push(`${name(label)} overlaps the label before it.`);
    }
  }

  function checkReach(control) {
    const { left, width, top, height } = control.getBoundingClientRect();
    const reached = (y) => control.contains(document.elementFromPoint(left + width / 2, y));
    const fitsWindow = height < innerHeight / 3;
    const heights = fitsWindow ? [top + 3, top + height / 2, top + height - 3] : [];
    if (!heights.every(reached)) faults.push(`${name(control)} is covered.`);
  }

  const scrolled = [root, ...all(".passage, .palette, dialog *")].map((node) => [node, node.scrollTop]);
  const controls = all("button, input, textarea, summary").filter((node) => !node.closest("[inert]"));
  const stays = getComputedStyle(document.querySelector("footer") ?? root).position === "sticky";
  if (stays) controls.filter((node) => node.closest("footer")).forEach(checkReach);
  // An open palette lies over the page, and is all that the rater works with.
  const [palette] = all(".palette");
  for (const control of controls.filter((node) => !palette || palette.contains(node))) {
    // A rater comes to a control from above or from below.
    for (const start of [0, root.scrollHeight]) {
      if (!palette) scrollTo(0, start);
      control.scrollIntoView({ block: "nearest" });
      checkReach(control);
    }
    const { width, height } = (control.closest("label") ?? control).getBoundingClientRect();
    // Seven points of a scale share a row that is under 300 px wide.
    const isSmall = height < 42 || width < (control.type === "radio" ? 32 : 42);
    if (isSmall && matchMedia("(pointer: coarse)").matches) faults.push(`${name(control)} is too small for a finger.`);
  }
  for (const [node, top] of scrolled) node.scrollTop = top;
  return [...new Set(faults)];
}
