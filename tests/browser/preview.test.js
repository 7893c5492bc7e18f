import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { binary, open, sampleSite } from "./support.js";

const root = sampleSite();
const flags = ["--port", "0", "--python", "off", "--base-url", "https://example.org/sub/"];
const server = spawn(binary, ["serve", "FA-90006", ...flags], { cwd: root });
after(() => server.kill());
const url = /http\S+/.exec(await once(server.stdout, "data"))[0];

const file = join(root, "content/cases/split-remainder/case.md");
const edit = (from, to) => writeFileSync(file, readFileSync(file, "utf8").replace(from, to));

test("a save reloads the page in place, through an error and back", async () => {
  const page = await open(url);
  await page.evaluate("scrollTo(0, 1200)");
  edit("the spare cents", "the odd cents");
  await page.waitForSelector("h1:text('the odd cents')");
  await page.waitForFunction("scrollY === 1200");

  edit("title = ", "title == ");
  const error = await page.textContent("main [role=alert]");
  assert.match(error, /case\.md:3:8/);
  assert.doesNotMatch(error, /Splitting/, "only the member view quotes a file");
  edit("title == ", "title = ");
  await page.waitForSelector("h1:text('the odd cents')");
  await page.waitForFunction("scrollY === 1200");
  await page.close();
});

test("the switch flips between the views, and holds from page to page", async () => {
  const page = await open(url);
  await page.click(".preview-switch >> text=Member");
  await page.waitForSelector("[data-stage=fixed]");
  await page.click("[title=FA-90007]");
  await page.waitForSelector("[data-stage=fixed]");
  await page.click(".preview-switch >> text=Public");
  await page.waitForSelector("[data-member-only]");
  assert.deepEqual(page.errors, []);
  await page.close();
});

test("the member view quotes the line that is wrong", async () => {
  const page = await open(url);
  await page.click(".preview-switch >> text=Member");
  await page.waitForSelector("[data-stage=fixed]");
  edit("title = ", "title == ");
  const error = await page.textContent("main [role=alert]");
  edit("title == ", "title = ");
  assert.match(error, /title == "Splitting/);
  await page.waitForSelector("[data-stage=fixed]");
  await page.click(".preview-switch >> text=Public");
  await page.waitForSelector("[data-member-only]");
  await page.close();
});

test("search works in the preview, and follows an edit", async () => {
  const page = await open(new URL("/sub/search.html?q=wombat", url).href);
  await page.waitForSelector("#status:text('Nothing matches')");
  edit("A bill split", "A wombat split");
  await page.waitForSelector("#results mark:text('wombat')");
  await page.close();
});
