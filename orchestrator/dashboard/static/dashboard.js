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

// busy reports whether an update would take something from the reader: a selection or a half-filled form.
function busy(main) {
  return main.dataset.edited || !getSelection().isCollapsed || document.activeElement.matches("input, select");
}

// replace swaps the page's content, and keeps the focus and what is unfolded.
function replace(main, next) {
  const name = (e) => e.id || e.getAttribute("href") || e.textContent;
  const alike = (within, e) => [...within.querySelectorAll(e.localName)].filter((other) => name(other) === name(e));
  const twin = (e) => alike(next, e)[alike(main, e).indexOf(e)];
  for (const summary of main.querySelectorAll("summary")) {
    const details = summary.parentElement;
    const same = details.id ? next.querySelector("#" + CSS.escape(details.id)) : twin(summary)?.parentElement;
    if (same) same.open = details.open;
  }
  const focused = main.contains(document.activeElement) ? twin(document.activeElement) : null;
  main.replaceWith(next);
  focused?.focus({preventScroll: true});
}

async function follow(pause, notice) {
  pause.addEventListener("click", () => { pause.ariaPressed = String(pause.ariaPressed !== "true"); });
  document.addEventListener("input", () => { document.querySelector("main").dataset.edited = "yes"; });
  let shown = document.querySelector("main").outerHTML;
  for (let main, took = 0; (main = document.querySelector("main[data-live]")); ) {
    pause.hidden = false;
    await new Promise((wake) => setTimeout(wake, Math.min(Math.max(2000, 4 * took), 30000)));
    if (document.hidden || pause.ariaPressed === "true" || busy(main)) continue;
    const began = performance.now();
    try {
      const response = await fetch(location.href);
      if (response.status === 401) return location.reload(); // to sign in again
      if (!response.ok) throw new Error(response.statusText);
      const next = new DOMParser().parseFromString(await response.text(), "text/html").querySelector("main");
      notice.textContent = "";
      if (next.outerHTML !== shown && !busy(main)) {
        shown = next.outerHTML;
        replace(main, next);
      }
    } catch {
      notice.textContent = "Assay does not answer, so this page may be out of date.";
    }
    took = performance.now() - began;
  }
  pause.hidden = true;
}

document.addEventListener("DOMContentLoaded", () => {
  offerThemes(document.getElementById("theme"));
  follow(document.getElementById("pause"), document.getElementById("notice"));
});
