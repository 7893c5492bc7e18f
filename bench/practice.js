// How long a reader waits for a verdict in practice: on the first run, and on those that follow.
// Usage: node bench/practice.js BUILT_SITE ID

import puppeteer from "puppeteer-core";
import { launchOptions } from "../tests/browser/browsers.js";
import { openPractice, run } from "../tests/browser/practising.js";
import { serveFolder } from "../tests/browser/site.js";

const LATER_RUNS = 9;

const [folder, id] = process.argv.slice(2);
const { base } = await serveFolder(folder);

for (const [name, options] of Object.entries(launchOptions())) {
  const browser = await puppeteer.launch(options);
  const page = await browser.newPage();
  await openPractice(page, base, id);
  /** @type {number[]} */
  const times = [];
  while (times.length <= LATER_RUNS) {
    const started = performance.now();
    await run(page);
    times.push(Math.round(performance.now() - started));
  }
  const [first, second] = times;
  const later = times.slice(1).sort((a, b) => a - b);
  console.log(`${name}: first ${first} ms, second ${second} ms, median of the later ones ${later[later.length >> 1]} ms`);
  await browser.close();
}
