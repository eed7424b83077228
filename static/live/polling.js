// Pages that ask the server for news: they change in place, and outlast a sign-out or a restart.

import { patch } from "./patch.js";

const RETRY = 3000; // Milliseconds.
const SIGNED_OUT_RETRY = 30000;
const PASSING = [0, 401, 502, 503, 504]; // 0 is no answer at all.
const NOTICES = { 401: "signed-out", 403: "request-forbidden", 404: "request-gone" };

const isPolled = (element) => /\bevery\b/.test(element.getAttribute("hx-trigger") ?? "");
const parsed = (html) => new DOMParser().parseFromString(html, "text/html");
// Signing in changes this, in whichever tab it happens.
const csrfToken = () => document.cookie.match(/(?:^|; )csrftoken=(\w+)/)?.[1];

let signedOut = null; // The time of the refusal, and the token then.
const stopped = new WeakSet();

function announce(id) {
  for (const notice of document.querySelectorAll(".connection > *")) notice.hidden = notice.id !== id;
}

function askAgainLater(element) {
  const ask = () => element.isConnected && htmx.ajax("get", element.getAttribute("hx-get"), { source: element });
  if (!isPolled(element)) setTimeout(ask, RETRY);
}

document.addEventListener("htmx:beforeRequest", (event) => {
  const { elt, requestConfig } = event.detail;
  if (requestConfig.verb !== "get") return;
  // htmx keeps the timer of an element that has lost its attributes in a patch.
  if (stopped.has(elt) || !elt.hasAttribute("hx-get")) return event.preventDefault();
  if (signedOut && signedOut.token === csrfToken() && Date.now() < signedOut.time + SIGNED_OUT_RETRY) {
    event.preventDefault();
    askAgainLater(elt);
  }
});

document.addEventListener("htmx:afterRequest", ({ detail }) => {
  if (detail.xhr.status < 200 || (detail.xhr.status >= 400 && detail.xhr.status !== 422)) return;
  signedOut = null;
  announce(null);
});

for (const type of ["htmx:sendError", "htmx:responseError"]) {
  document.addEventListener(type, ({ detail: { elt, xhr, requestConfig } }) => {
    announce(NOTICES[xhr.status] ?? "request-failed");
    if (xhr.status === 401) signedOut = { time: Date.now(), token: csrfToken() };
    if (requestConfig.verb !== "get") return;
    if (PASSING.includes(xhr.status)) askAgainLater(elt);
    if (xhr.status === 403 || xhr.status === 404) stopped.add(elt);
  });
}

function update(region, fresh) {
  patch(region, fresh);
  htmx.process(region);
}

document.addEventListener("htmx:beforeSwap", ({ detail }) => {
  const { elt } = detail.requestConfig;
  if (!detail.shouldSwap || !isPolled(elt) || elt.getAttribute("hx-swap") !== "outerHTML") return;
  const [fresh, ...others] = parsed(detail.serverResponse).querySelectorAll(elt.getAttribute("hx-select") ?? "body > *");
  if (others.length || fresh?.nodeName !== detail.target.nodeName) return; // It has become something else.
  detail.shouldSwap = false;
  update(detail.target, fresh);
});

// Where the server asks for the whole page again, that too is done in place.
document.addEventListener("htmx:beforeOnLoad", async (event) => {
  if (!event.detail.xhr.getResponseHeader("HX-Refresh")) return;
  event.preventDefault();
  const answer = await fetch(location.href).catch(() => null);
  // After a failure the element is still there, and asks again.
  if (answer?.ok && !answer.redirected) update(document.querySelector("main"), parsed(await answer.text()).querySelector("main"));
});

// A form that was drawn before the last sign-in would be refused.
function renewCsrfTokens() {
  for (const field of document.getElementsByName("csrfmiddlewaretoken")) field.value = csrfToken() ?? field.value;
}
for (const type of ["submit", "htmx:confirm"]) document.addEventListener(type, renewCsrfTokens, true);
