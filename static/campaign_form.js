// Shows the labels at their new points as soon as the scale is typed. The server moves them anyway.
const scale = document.querySelector("[name=scale]");
const labels = document.querySelector("[name=labels]");

scale?.addEventListener("input", async () => {
  const asked = { scale: scale.value, labels: labels.value };
  const address = `${scale.closest("[data-labels]").dataset.labels}&${new URLSearchParams(asked)}`;
  const moved = await fetch(address).then((answer) => answer.json()).catch(() => asked);
  if (scale.value === asked.scale && labels.value === asked.labels) labels.value = moved.labels;
});
