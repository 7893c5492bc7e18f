// What a first search downloads, in a real browser with an empty cache and no HTTP compression.
// Usage: node bench/search.js BUILT_SITE QUERY...

import { readFile } from "node:fs/promises";
import { extname, join } from "node:path";
import { chromium } from "playwright-core";

/** @type {Record<string, string>} */
const TYPES = { ".html": "text/html", ".js": "text/javascript", ".css": "text/css" };
const [folder, ...queries] = process.argv.slice(2);

const browser = await chromium.launch({
  executablePath: process.env.CHROMIUM ?? "/usr/bin/chromium",
  args: ["--disable-background-networking", "--disable-component-update"],
});
for (const query of queries) {
  const page = await browser.newPage();
  let bytes = 0;
  await page.route("**", async (route) => {
    const path = new URL(route.request().url()).pathname;
    const body = await readFile(join(folder, path));
    bytes += body.length;
    await route.fulfill({ body, contentType: TYPES[extname(path)] });
  });
  await page.goto(`http://localhost/search.html?${query.includes("=") ? query : `q=${query}`}`);
  await page.waitForSelector("#results[aria-busy=false]", { state: "attached" });
  const status = await page.textContent("#status");
  console.log(`${query.padEnd(40)}${String(Math.round(bytes / 1000)).padStart(5)} KB  ${status}`);
}
await browser.close();
