// Keeps a preview's page open, and prints its heading each time that it has been drawn.
// Usage: node bench/reloads.js URL. It ends with its standard input.

import { launch } from "./browser.js";

const browser = await launch();
const page = await browser.newPage();
page.on("console", (message) => console.log(message.text()));
await page.addInitScript(`addEventListener("DOMContentLoaded", () => {
  requestAnimationFrame(() => setTimeout(() => console.log(document.querySelector("h1").textContent)));
})`);
await page.goto(process.argv[2]);
process.stdin.resume().on("end", () => browser.close());
