// What a first search downloads, in a real browser with an empty cache and no HTTP compression.
// Usage: node bench/search.js BUILT_SITE QUERY...

import { launch, serve } from "./browser.js";

const [folder, ...queries] = process.argv.slice(2);

const browser = await launch();
for (const query of queries) {
  const page = await browser.newPage();
  const sent = await serve(page, folder);
  await page.goto(`http://localhost/search.html?${query.includes("=") ? query : `q=${query}`}`);
  await page.waitForSelector("#results[aria-busy=false]", { state: "attached" });
  const seconds = (await page.evaluate("performance.now()")) / 1000;
  const status = await page.textContent("#status");
  console.log(`${query.padEnd(40)}${String(Math.round(sent.bytes / 1000)).padStart(5)} KB  ${seconds.toFixed(1)} s  ${status}`);
}
await browser.close();
