// How long a member waits between a sealed file's arrival and its repair being on the page.
// Usage: node bench/unseal.js BUILT_SITE INVITATION_LINK PAGE...

import { launch, serve } from "./browser.js";

const [folder, link, ...paths] = process.argv.slice(2);

const browser = await launch();
const page = await browser.newPage();
await serve(page, folder);
await page.addInitScript(`addEventListener("casebook:replaced", () => {
  const files = performance.getEntriesByType("resource").filter(({ name }) => name.endsWith(".bin"));
  const since = () => performance.now() - Math.max(...files.map((file) => file.responseEnd));
  const placed = since();
  requestAnimationFrame(() => setTimeout(() => (window.waited = { placed, drawn: since() })));
})`);
await page.goto(`http://localhost/sealed/sign-in.html#${link.split("#")[1]}`);
await page.waitForSelector("#member-session");
const waits = [];
for (const path of paths) {
  await page.goto(`http://localhost/${path}`);
  waits.push(await (await page.waitForFunction("window.waited")).jsonValue());
}
const medians = ["placed", "drawn"].map((step) => {
  const times = waits.map((wait) => wait[step]).sort((a, b) => a - b);
  return `${step} in ${times[times.length >> 1].toFixed(0)} ms (worst ${times.at(-1).toFixed(0)})`;
});
console.log(medians.join(", "));
await browser.close();
