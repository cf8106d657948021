// The theme switch and live updates. Every page works without them.
"use strict";

const themes = ["auto", "light", "dark"];
const root = document.documentElement;

// Set before the first paint. A browser may refuse storage.
try { root.dataset.theme = localStorage.getItem("theme") ?? "auto"; } catch { root.dataset.theme = "auto"; }

function offerThemes(button) {
  const label = () => { button.textContent = "Theme: " + root.dataset.theme; };
  button.addEventListener("click", () => {
    root.dataset.theme = themes[(themes.indexOf(root.dataset.theme) + 1) % themes.length];
    try { localStorage.setItem("theme", root.dataset.theme); } catch { /* It then lasts for this page. */ }
    label();
  });
  label();
  button.hidden = false;
}

// kind is equal for two elements of which one can become the other.
const kind = (e) => [e.localName, e.id || e.dataset.key || e.getAttribute("class")].join();

// update changes only what differs, so that the focus, scrolling, a selection and what was typed or unfolded all stay.
function update(old, next) {
  for (const name of new Set([...old.getAttributeNames(), ...next.getAttributeNames()])) {
    if (name === "open" || old.getAttribute(name) === next.getAttribute(name)) continue;
    if (next.hasAttribute(name)) old.setAttribute(name, next.getAttribute(name));
    else old.removeAttribute(name);
  }
  const lastOfKind = new Map([...next.childNodes].map((node, i) => [node instanceof Element && kind(node), i]));
  let at = old.firstChild;
  const dropUntil = (stays) => {
    while (at && !stays(at)) {
      const gone = at;
      at = at.nextSibling;
      gone.remove();
    }
  };
  [...next.childNodes].forEach((node, i) => {
    if (node instanceof Element) dropUntil((e) => e instanceof Element && lastOfKind.get(kind(e)) >= i);
    if (at?.nodeType !== node.nodeType || (node instanceof Element && kind(at) !== kind(node))) {
      old.insertBefore(node, at);
      return;
    }
    if (node instanceof Element) update(at, node);
    else if (at.data !== node.data) at.data = node.data;
    at = at.nextSibling;
  });
  dropUntil(() => false);
}

async function refresh(main, notice) {
  const warn = () => { notice.textContent = "Assay does not answer, so this page may be out of date."; };
  const late = setTimeout(warn, 10000); // The request goes on, since a large run's page can take longer.
  try {
    const response = await fetch(location.href, {signal: AbortSignal.timeout(120000)});
    if (response.status === 401) return location.reload(); // to sign in again
    if (!response.ok) throw new Error(response.statusText);
    const next = new DOMParser().parseFromString(await response.text(), "text/html").querySelector("main");
    notice.textContent = "";
    if (!main.matches(":active")) update(main, next); // Nothing may move from under a pressed mouse button.
  } catch {
    warn();
  } finally {
    clearTimeout(late);
  }
}

async function follow(main, pause, notice) {
  pause.addEventListener("click", () => { pause.ariaPressed = String(pause.ariaPressed !== "true"); });
  for (let took = 0; main.hasAttribute("data-live"); ) {
    pause.hidden = false;
    await new Promise((wake) => setTimeout(wake, Math.min(Math.max(2000, 4 * took), 30000)));
    if (document.hidden || pause.ariaPressed === "true") continue;
    const began = performance.now();
    await refresh(main, notice);
    took = performance.now() - began;
  }
  pause.hidden = true;
}

document.addEventListener("DOMContentLoaded", () => {
  offerThemes(document.getElementById("theme"));
  follow(document.querySelector("main"), document.getElementById("pause"), document.getElementById("notice"));
});
