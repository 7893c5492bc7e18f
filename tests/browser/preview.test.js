import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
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

test("a pasted repair and orphaned hidden checks show on every page, and the banner covers no target", async () => {
  const page = await open(url);
  const repair = readFileSync(join(root, "content/cases/nearest-rank/fixed.py"), "utf8");
  mkdirSync(join(root, "static"));
  for (const [path, text] of [["content/pages/tip.md", `~~~\n${repair}~~~`], ["static/tip.txt", repair]]) {
    writeFileSync(join(root, path), text);
    await page.waitForSelector(`[role=alert]:has-text('A build would stop here'):has-text('${path}')`);
    await page.click(".grid >> text=Failure");
    const [banner, target] = await Promise.all(["[role=alert]", "#broken"].map((part) => page.locator(part).boundingBox()));
    assert.ok(target.y >= banner.y + banner.height);
    rmSync(join(root, path));
    await page.waitForSelector("[role=alert]", { state: "detached" });
  }
  const [checks, orphan] = ["nearest-rank.py", "old-name.py"].map((name) => join(root, "content/hidden", name));
  renameSync(checks, orphan);
  await page.waitForSelector("[role=alert]:has-text('old-name.py')");
  renameSync(orphan, checks);
  await page.close();
});

test("a tab keeps its view when the server restarts with another", async () => {
  const start = async (port, ...target) => {
    const process = spawn(binary, ["serve", ...target, "--port", port, "--python", "off"], { cwd: root });
    after(() => process.kill());
    return [process, new URL(/http\S+/.exec(await once(process.stdout, "data"))[0])];
  };
  const [first, address] = await start("0", "FA-90031");
  const page = await open(address.href);
  await page.evaluate("window.isOld = true");
  first.kill();
  await once(first, "exit");
  await start(address.port, "nearest-rank");
  await page.waitForFunction("!window.isOld && document.querySelector('.preview-switch')");
  assert.equal(await page.textContent(".preview-switch [aria-current]"), "Public");
  assert.equal(await page.locator("[data-stage=fixed]").count(), 0);
  await page.close();
});
