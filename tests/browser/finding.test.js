// Search gives no false answer, with the back/forward cache and without.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, before, describe, test } from "node:test";
import puppeteer from "puppeteer-core";
import { launchOptions, says, texts } from "./browsers.js";
import { binary, sampleSite, serveFolder } from "./site.js";

const root = sampleSite();
const crash = { exit_code: 1, stderr: "ValueError" };
const record = (id, contract) => ({
  id,
  title: `Marsupial ${id}`,
  category: "Zoo",
  family: id,
  contract,
  root_cause: "Some.",
  implementations: { broken: { source: "x" }, attempt: { source: "y" } },
  verification: { broken: crash, attempt: crash },
});
const records = [
  record("FA-00255", "A byte stops at 255 in C++, where lo<=hi."),
  record("FA-00007", "Given N and r, in C#."),
  record("FX-007", "Any."),
  { id: "FA-00008", withdrawn: "A duplicate." },
  ...Array.from({ length: 30 }, (_, at) => record(`FA-004${at + 10}`, "A wombat digs.")),
];
const server = await serveFolder(join(root, "public"));
function publish(...more) {
  writeFileSync(join(root, "content/cases/zoo.json"), JSON.stringify([...records, ...more]));
  execFileSync(binary, ["build", "--root", root, "--python", "off", "--base-url", server.base], { stdio: "pipe" });
}
publish();

for (const backForwardCache of [true, false]) {
  for (const [name, options] of Object.entries(launchOptions({ backForwardCache }))) {
    describe(`${name}, with the back/forward cache ${backForwardCache ? "on" : "off"}`, () => {
      let browser;
      before(async () => (browser = await puppeteer.launch(options)));
      after(() => browser.close());

      async function visit(path) {
        const page = await browser.newPage();
        page.setDefaultTimeout(20_000);
        await page.goto(new URL(path, server.base).href);
        return page;
      }
      const settled = (page) => page.waitForSelector("#results[aria-busy=false]");
      async function type(page, query) {
        await settled(page);
        await page.$eval("[name=q]", (box, query) => {
          document.querySelector("#results").ariaBusy = "true";
          box.value = query;
          box.dispatchEvent(new Event("input", { bubbles: true }));
        }, query);
        await settled(page);
      }
      /** Puppeteer loses sight of a page that comes out of Firefox's cache, so this only asks. */
      async function until(page, condition) {
        for (let tries = 0; !(await page.evaluate(condition).catch(() => false)); tries++) {
          assert.ok(tries < 200, `${condition}`);
          await new Promise((resolve) => setTimeout(resolve, 100));
        }
      }

      test("Back restores the list and the place", async () => {
        const page = await visit("search.html?q=wombat");
        await settled(page);
        await page.click("#more");
        await page.waitForSelector("#results li:nth-child(20)");
        const top = await page.$eval("#results li:nth-child(17) a", (link) => {
          link.scrollIntoView();
          window.wasKept = true;
          setTimeout(() => link.click());
          return scrollY;
        });
        await until(page, "!!document.querySelector('.case')");
        await page.evaluate("setTimeout(() => history.back())");
        await until(page, `document.querySelectorAll("#results li").length === 20 && Math.abs(scrollY - ${top}) < 2`);
        assert.ok(top > 1000);
        assert.equal(await page.evaluate("window.wasKept === true"), backForwardCache);
      });

      test("Enter goes to an ID, and neither Back nor a reload jumps again", async () => {
        const page = await visit("search.html");
        await page.keyboard.type("FA-79866.\n");
        await until(page, "location.pathname.endsWith('fa-79866.html') && document.readyState === 'complete'");
        await page.evaluate("setTimeout(() => history.back())");
        const isOffered = "document.querySelector('#results[aria-busy=false]') && document.querySelector('#go-to').textContent === 'Go to FA-79866'";
        await until(page, isOffered);
        await page.evaluate("window.isOld = true; setTimeout(() => location.reload())");
        await until(page, `!window.isOld && ${isOffered}`);
      });

      if (!backForwardCache) return;

      test("only a word that is there is found", async () => {
        const page = await visit("search.html");
        for (const [query, status] of [
          ["regex", "Nothing matches “regex”."],
          ["null", "Nothing matches “null”."],
          ["wombat regex", "30 mechanisms with some of the words. The best match leaves out “regex”."],
          ["wombatish", "Nothing matches “wombatish”."],
          ["U+FFFD", "1 mechanism"],
          ["c++", "1 mechanism"],
          ["C#", "1 mechanism"],
          ["lo<=hi", "1 mechanism"],
          ["womb", "30 mechanisms"],
          ["digging WOMBATS", "30 mechanisms"],
          ["wombat-digs", "30 mechanisms"],
          ['"digs wombat"', "Nothing matches. Try other words, or clear a filter."],
          ["marsupials", "33 mechanisms"],
          ["marsup", "33 mechanisms"],
        ]) {
          await type(page, query);
          assert.deepEqual([query, ...(await texts(page, "#status"))], [query, status]);
        }
      });

      test("each search has an entry in the history, and typing on adds none", async () => {
        const page = await visit("search.html");
        const length = await page.evaluate("history.length");
        for (const query of ["wom", "wombat", "c++", "c++ byte"]) await type(page, query);
        await page.keyboard.press("Enter");
        await type(page, "c++ byte stops");
        assert.equal(await page.evaluate("history.length"), length + 2);
        for (const [query, status] of [["c++ byte", "1 mechanism"], ["wombat", "30 mechanisms"]]) {
          await page.evaluate("setTimeout(() => history.back())");
          await until(page, `document.querySelector("[name=q]").value === "${query}" && document.querySelector("#status").textContent === "${status}"`);
        }
      });

      test("a download that hangs is given up, and tried again", async () => {
        server.hangsOnce = /pf_index/;
        const page = await visit("search.html?q=wombat");
        await says(page, "30 mechanisms");
        assert.equal(server.hangsOnce, null);
      });

      test("an ID or a number is offered as it is typed, above the words", async () => {
        const page = await visit("search.html?q=255");
        await settled(page);
        assert.deepEqual(await texts(page, "#go-to a, #status"), ["Go to FA-00255", "2 mechanisms"]);
        for (const [query, offered] of [
          ["79866", ["FA-79866"]],
          ["(fa\u201179866),", ["FA-79866"]],
          ["https://example.org/cases/fa-79/fa-79866.html#fixed", ["FA-79866"]],
          ["FA-79866 rounding", ["FA-79866"]],
          ["fa 255", ["FA-00255"]],
          ["#7", ["FA-00007", "FX-007"]],
          ["FA-00008", ["FA-00008"]],
        ]) {
          await type(page, query);
          assert.deepEqual(await texts(page, "#go-to a"), offered.map((id) => `Go to ${id}`));
          assert.doesNotMatch((await texts(page, "#status"))[0], /Nothing/);
        }
        await type(page, "7");
        await page.keyboard.press("Enter");
        await settled(page);
        await page.keyboard.press("ArrowDown");
        assert.deepEqual(await texts(page, ":focus"), ["Go to FA-00007"]);
      });

      test("a part of the index that fails to load is told, and tried again", async () => {
        for (const failing of [/pf_index/, /pf_filter/, /pf_fragment/, /pagefind\.js/, /ids\//, /pf_meta/]) {
          server.failing = failing;
          const page = await visit("search.html?q=wombat&category=zoo");
          await says(page, "could not be loaded");
          server.failing = null;
          await page.click("#status button");
          await says(page, "30 mechanisms");
          await page.close();
        }
      });

      test("a slow search says so, and an open page outlives a new publish", async () => {
        server.slow = /pf_index/;
        const page = await visit("search.html?q=wombat");
        await says(page, "Searching…");
        server.slow = null;
        await says(page, "30 mechanisms");
        publish(record("FA-00500", "A numbat."));
        await page.select("[name=category]", "Zoo");
        await type(page, "numbat");
        publish();
        assert.deepEqual(await texts(page, "#status"), ["1 mechanism"]);
      });

      test("opened from disk, search says what to run", async () => {
        await says(await visit(`file://${root}/public/search.html`), "casebook serve");
      });

      test("the 404 page offers the case that the address names", async () => {
        for (const path of ["cases/FA-00255", "cases/fa-007/fa-00255.html.", "old/255/", "case?id=fa-255"]) {
          const page = await visit(path);
          await page.waitForSelector("#go-to a");
          assert.deepEqual(await texts(page, "#go-to a"), ["Go to FA-00255"]);
          await page.close();
        }
      });
    });
  }
}
