import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { host, open, sampleSite } from "./support.js";

const root = sampleSite();
const markup = "Quokka <img src=x onerror=alert(1)> &amp; <mark>";
const file = join(root, "content/cases/phrase-restart/case.md");
writeFileSync(file, readFileSync(file, "utf8").replace(/^(title|abstract) = .*/gm, `$1 = "${markup}"`));
const base = await host(root);

const shows = (page, status) => page.waitForSelector(`#status:text("${status}")`);
const titles = (page) => page.locator("#results h2").allTextContents();

test("the keyboard alone gets from any page to a result", async () => {
  const page = await open(`${base}cases/fa-78/fa-78011.html`);
  await page.keyboard.type("/subscription\n");
  await shows(page, "1 mechanism");
  await page.keyboard.press("ArrowDown");
  await page.keyboard.press("Enter");
  await page.waitForURL(`${base}cases/fa-90/fa-90001.html`);
  assert.deepEqual(page.errors, []);
});

test("filters narrow the results and live in the URL", async () => {
  const page = await open(`${base}search.html`);
  await page.selectOption("[name=repair]", "gated");
  await shows(page, "5 mechanisms");
  await page.selectOption("[name=category]", "Money and billing");
  await page.fill("[name=q]", "cents");
  await page.waitForURL(`${base}search.html?q=cents&category=Money+and+billing&repair=gated`);
  await page.reload();
  await shows(page, "1 mechanism");
  assert.deepEqual(await titles(page), ["Splitting an amount: the spare cents"]);
  await page.selectOption("[name=repair]", "open");
  await page.waitForSelector("#results h2:has-text('half a cent')");
  assert.deepEqual(await titles(page), ["Rounding half a cent"]);
  await page.fill("[name=q]", "spare");
  await shows(page, "Nothing matches");
  assert.deepEqual(page.errors, []);
});

test("an ID in the header's box leads straight to its case", async () => {
  const page = await open(`${base}index.html`);
  await page.keyboard.type("/Fa-90003\n");
  await page.waitForURL(`${base}cases/fa-90/fa-90003.html`);
  await page.keyboard.type("/55555\n");
  await shows(page, "Nothing matches");
  await page.fill("[name=q]", "79868");
  await page.keyboard.press("Enter");
  await page.waitForURL(`${base}cases/fa-79/fa-79868.html`);
  assert.deepEqual(page.errors, []);
});

test("a record's text stays text in a result", async () => {
  const page = await open(`${base}search.html?q=quokka`);
  await shows(page, "1 mechanism");
  assert.deepEqual(await titles(page), [markup]);
  assert.ok((await page.textContent("#results p")).startsWith(markup));
  assert.deepEqual(await page.locator("#results :is(img, mark)").allTextContents(), ["Quokka"]);
});
