// Conveniences on every page. Nothing here is needed to read or browse the site.
"use strict";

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
    setTimeout(() => (button.textContent = "Copy"), 1500);
  });
  return button;
}

function addCopyButtons() {
  for (const code of document.querySelectorAll(".source pre code")) {
    code.closest(".source")?.append(copyButton(code, "the source"));
  }
  for (const code of document.querySelectorAll(".digest code")) {
    code.after(" ", copyButton(code, "the digest"));
  }
}

addCopyButtons();
// A member's browser has put the whole case in place of the public one.
addEventListener("casebook:replaced", addCopyButtons);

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
