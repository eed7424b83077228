// Marks the tasks for which this browser has an entry that the server does not hold.

function storedKeys() {
  try {
    return Object.keys(localStorage);
  } catch {
    return []; // Where storage is blocked, no entry outlives its page.
  }
}

function markUnsaved() {
  const keys = storedKeys();
  for (const task of document.querySelectorAll("[data-storage]")) {
    const isSaved = !keys.some((key) => key.startsWith(`${task.dataset.storage}entry:`));
    task.querySelector(".unsaved").hidden = isSaved;
    task.querySelector(".finished")?.toggleAttribute("hidden", !isSaved);
  }
}

markUnsaved();
for (const type of ["storage", "pageshow"]) addEventListener(type, markUnsaved);
