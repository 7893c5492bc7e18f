// Conveniences on every page. Nothing here is needed to read or browse the site.
"use strict";

const SOURCES = ".source pre code";
/** For screen readers, which do not notice that a button's text has changed. */
const announcement = Object.assign(document.createElement("p"), { className: "announcement", role: "status" });

/**
 * @param {Element} source
 * @param {string} what
 * @returns {HTMLButtonElement}
 */
function copyButton(source, what) {
  const button = document.createElement("button");
  button.type = "button";
  button.className = "copy";
  button.textContent = "Copy";
  button.setAttribute("aria-label", `Copy ${what}`);
  button.addEventListener("click", async () => {
    try {
      await navigator.clipboard.writeText(source.textContent ?? "");
      button.textContent = "Copied";
    } catch {
      // Plain HTTP has no clipboard, so leave the text ready for the keyboard.
      source.closest("details")?.setAttribute("open", "");
      getSelection()?.selectAllChildren(source);
      button.textContent = "Selected";
    }
    announcement.textContent = `${button.textContent} ${what}`;
    setTimeout(() => {
      button.textContent = "Copy";
      announcement.textContent = "";
    }, 1500);
  });
  return button;
}

/** Made here, since they would add a tenth to the size of every page. */
function addLineLinks() {
  for (const line of document.querySelectorAll(`${SOURCES} [id]`)) {
    const ariaLabel = `Line ${line.id.split("-L").at(-1)}`;
    line.prepend(Object.assign(document.createElement("a"), { href: `#${line.id}`, tabIndex: -1, ariaLabel }));
  }
}

function showLinkedLine() {
  const target = document.getElementById(location.hash.slice(1));
  const folded = target?.closest("details:not([open])");
  folded?.setAttribute("open", "");
  if (folded) target?.scrollIntoView();
}

/** The code that runs a case is downloaded only when a reader asks for it. */
function offerToRun() {
  const button = document.querySelector("[data-run-here]");
  if (!(button instanceof HTMLElement) || location.protocol === "file:") return;
  const place = document.createElement("div");
  button.parentElement?.after(place);
  button.hidden = false;
  button.addEventListener("click", () => {
    const [script, root] = [button.dataset.runHere, button.dataset.root].map((path) => new URL(path ?? "", location.href));
    import(script.href).then(
      ({ runHere }) => runHere(root, place),
      () => place.replaceChildren("A download failed. Check your connection, and reload."),
    );
  });
}

function enhance() {
  for (const code of document.querySelectorAll(SOURCES)) {
    code.closest(".source")?.append(copyButton(code, "the source"));
  }
  for (const code of document.querySelectorAll(".digest code")) {
    code.after(" ", copyButton(code, "the digest"));
  }
  (document.querySelector("main") ?? document.body).append(announcement);
  addLineLinks();
  showLinkedLine();
  offerToRun();
}

enhance();
// A member's browser has put the whole case in place of the public one.
addEventListener("casebook:replaced", enhance);
addEventListener("hashchange", showLinkedLine);

// A browser copies text as it is laid out, and a source's digest needs every byte.
addEventListener("copy", (event) => {
  const selection = getSelection();
  const selected = selection?.rangeCount ? `${selection.getRangeAt(0)}` : "";
  for (const code of document.querySelectorAll(SOURCES)) {
    const source = code.textContent ?? "";
    if (!selected || !selection?.containsNode(code, true) || !source.includes(selected.trim())) continue;
    event.clipboardData?.setData("text/plain", selected.trim() === source.trim() ? source : selected);
    event.preventDefault();
  }
});

addEventListener("keydown", (event) => {
  const box = document.querySelector("input[type=search]");
  const typing = event.target instanceof Element && event.target.matches("input:not([type=checkbox]), textarea");
  if (event.key !== "/" || event.ctrlKey || event.metaKey || typing) return;
  if (box instanceof HTMLInputElement) {
    event.preventDefault();
    box.focus();
    box.select();
  }
});

addEventListener("beforeprint", () => {
  document.querySelectorAll("details").forEach((details) => (details.open = true));
});

// The search and practice pages cannot say this themselves: most browsers load no module from a disk.
if (location.protocol === "file:") {
  const advice = "Search needs a web server. Run “casebook serve” in the site’s folder, or “python3 -m http.server” in this one.";
  document.querySelector("#search ~ #status")?.replaceChildren(advice);
  document.querySelector("#practice #notice")?.replaceChildren(advice.replace("Search", "Practice"));
}
