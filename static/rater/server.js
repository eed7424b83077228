// The rater's API. A request is repeated until the server answers it, and meanwhile the window gets
// the event `connection`, whose detail says whether there is one.
import { config } from "./page.js";

/** The server said no. `state` is paused, closed, tutorial or revoked where that is the reason. */
class Refusal extends Error {
  constructor(status, reply) {
    super(Object.values(reply).flat().join(" "));
    this.status = status;
    this.state = status === 401 ? "revoked" : reply.state;
  }
}

async function requestOnce(path, body) {
  const response = await fetch(config.api + path, {
    method: body ? "POST" : "GET",
    headers: { Authorization: `Token ${config.token}`, "Content-Type": "application/json" },
    body: body && JSON.stringify(body),
    cache: "no-store",
    signal: AbortSignal.timeout(20_000),
  });
  if (response.status === 204) return null;
  if (response.status >= 500 || response.status === 429) throw new Error(response.statusText);
  const reply = await response.json();
  if (!response.ok && reply.state !== "conflict") throw new Refusal(response.status, reply);
  return reply;
}

const report = (isConnected) => dispatchEvent(new CustomEvent("connection", { detail: isConnected }));

async function request(path, body) {
  for (let pause = 500; ; pause = Math.min(pause * 2, 8000)) {
    try {
      const reply = await requestOnce(path, body);
      report(true);
      return reply;
    } catch (error) {
      report(error instanceof Refusal);
      if (error instanceof Refusal) throw error;
    }
    await new Promise((resume) => {
      setTimeout(resume, pause);
      addEventListener("online", resume, { once: true });
    });
  }
}

export const server = {
  next: () => request("next/"),
  progress: () => request("progress/"),
  item: (assignment) => request(`${assignment}/`),
  submit: (assignment, body) => request(`${assignment}/`, body),
  answered: (number) => request(`answered/${number}/`),
  list: (query) => request(`answered/?${new URLSearchParams(query)}`),
  page: (assignment) => request(`${assignment}/page/`),
  tutorial: () => request("tutorial/"),
  attempt: (number, answer) => request(`tutorial/${number}/`, answer),
  skip: () => request("tutorial/skip/", {}),
  code: () => request("code/"),
};
