import assert from "node:assert/strict";
import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import axe from "axe-core";
import { host, open, repository, sampleSite } from "./support.js";

const root = sampleSite();
// As the second release recorded it, with the checks pasted into each stage.
cpSync(join(repository, "tests/released-format-2"), join(root, "content/cases"), { recursive: true });
const long = "W".repeat(90);
const crash = { exit_code: 1, stderr: `ValueError: ${long}` };
const source = `x = '${long}'\r\nprint(x)\r\n`;
const records = [
  { id: "FA-00001", withdrawn: "A duplicate." },
  ...Array.from({ length: 60 }, (_, at) => ({
    id: `FA-001${at + 10}`,
    title: long,
    category: at < 30 ? long : `Field ${at}`,
    family: `family-${at}`,
    evaluation_group: "crashes",
    contract: long,
    root_cause: long,
    implementations: { broken: { source }, attempt: { source: source.replace("print", "len") } },
    verification: { broken: crash, attempt: crash },
  })),
];
writeFileSync(join(root, "content/cases/odd.json"), JSON.stringify(records));
const base = await host(root);

const KINDS = {
  home: "index.html",
  categories: "categories/index.html",
  category: "categories/money-and-billing/index.html",
  prose: "about.html",
  "open Rust case": "cases/fa-78/fa-78011.html",
  "gated case": "cases/fa-90/fa-90006.html",
  "Python case": "cases/fa-90/fa-90026.html",
  "crashing case": "cases/fa-00/fa-00110.html",
  withdrawn: "cases/fa-00/fa-00001.html",
  search: "search.html?q=the",
  "not found": "404.html",
};

for (const [kind, path] of Object.entries(KINDS)) {
  for (const colorScheme of ["light", "dark"]) {
    test(`the ${kind} page is sound in ${colorScheme}, from a phone to a desktop`, async () => {
      const page = await open(base + path, { colorScheme });
      if (kind === "search") await page.waitForSelector("#results li");
      await page.evaluate(axe.source);
      await page.$$eval("details", (all) => all.forEach((details) => (details.open = true)));
      for (const width of [360, 1280]) {
        await page.setViewportSize({ width, height: 800 });
        assert.equal(await page.evaluate("document.documentElement.scrollWidth"), width);
        // Preloading is axe's own request, which the policy would refuse.
        const { violations } = await page.evaluate("axe.run({ preload: false })");
        assert.deepEqual(
          violations.map(({ id, nodes }) => `${id} at ${width}: ${nodes[0].html} ${nodes[0].failureSummary}`),
          [],
        );
      }
      assert.deepEqual(page.errors, []);
      await page.close();
    });
  }
}

test("the 404 page is styled and leads home from any depth", async () => {
  const page = await open(`${base}no/such/deep/page.html`);
  assert.equal(await page.evaluate("getComputedStyle(document.body).display"), "flex");
  await page.click("text=home page");
  assert.equal(page.url(), `${base}index.html`);
});

test("the map, a category and its pages lead to a case without JavaScript", async () => {
  const page = await open(`${base}index.html`, { javaScriptEnabled: false });
  await page.click(".map a");
  await page.click("text=Next");
  await page.click("text=FA-00139");
  assert.match(await page.title(), /^FA-00139/);
});

test("source copies byte for byte, by button and by selection, with its fixtures folded", async () => {
  const path = "cases/fa-90/fa-90051";
  const { broken } = JSON.parse(readFileSync(join(root, `public/${path}.json`))).implementations;
  const page = await open(`${base}${path}.html`, { permissions: ["clipboard-read", "clipboard-write"] });
  for (const [what, text] of [["source", broken.source], ["digest", broken.sha256]]) {
    await page.click(`#broken [aria-label="Copy the ${what}"]`);
    await page.waitForSelector(`#broken [aria-label="Copy the ${what}"]:text("Copied")`);
    assert.equal(await page.evaluate("navigator.clipboard.readText()"), text);
  }
  const fold = page.locator("#broken .fold");
  assert.ok((await fold.boundingBox()).height < 30);
  const selected = await page.evaluate("getSelection().selectAllChildren(document.querySelector('#broken pre')), `${getSelection()}`");
  assert.equal(selected, broken.source);
  await page.click("#broken >> text=Unfold the fixtures");
  assert.ok((await fold.boundingBox()).height > 100);
});
