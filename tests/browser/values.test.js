// Values, tracebacks and descriptions on a case's page say what happened.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { after, before, describe, test } from "node:test";
import puppeteer from "puppeteer-core";
import { launchOptions, texts } from "./browsers.js";
import { binary, mechanism, serveFolder, siteWith } from "./site.js";

const SENTENCE = ["הכלב", "החום", "רץ", "מהר"];
const items = (odd) => `[${Array.from({ length: 200 }, (_, at) => (at === 100 ? odd : `'item,  ${at}'`)).join(", ")}]`;
const root = siteWith({
  ...mechanism("inserted", "FX-1001", {
    broken: "y = x\nreturn y",
    attempt: "y = x\nreturn y",
    fixed: "y = x\ny = abs(y)\nreturn y",
    fixtures: '[[("a\u202eb", -1, 1)]]',
  }),
  ...mechanism("chained", "FX-1011", {
    broken: 'try:\n    return int(x)\nexcept ValueError as error:\n    raise KeyError(x) from error',
    fixed: "return 0",
    fixtures: '[[("p", "p", 0), ("q", "q", 0), ("p again", "p", 0)]]',
  }),
  ...mechanism("sentence", "FX-1021", {
    broken: `return ["${SENTENCE.join(" ")}", ${items(0)}][x]`,
    fixed: `return ["${SENTENCE.with(1, "הלבן").join(" ")}", ${items(1)}][x]`,
    fixtures: `[[("one", 0, "${SENTENCE.with(1, "הלבן").join(" ")}"), ("two", 1, ${items(1)})]]`,
  }),
  ...mechanism("spaces", "FX-1031", {
    broken: 'return x.replace("-", " ")',
    fixed: 'return " ".join(x.replace("-", " ").split())',
    fixtures: '[[("two", "a--b", "a b"), ("one", "b-a", "b a")]]',
  }),
  "content/hidden/spaces.py": `format = 'casebook-hidden 1'
smallest_failing = {'input': 'c - d', 'actual': "'c   d'", 'expected': 'c d', 'code': ''}
checks = [('wide', 'e   f', 'e f')]`,
});
const { base } = await serveFolder(join(root, "members"));
execFileSync(binary, ["build", "--root", root, "--no-search", "--edition", "member"], { stdio: "pipe" });

for (const [name, options] of Object.entries(launchOptions())) {
  describe(name, () => {
    let browser;
    before(async () => (browser = await puppeteer.launch(options)));
    after(() => browser.close());

    async function visit(path) {
      const page = await browser.newPage();
      await page.setViewport({ width: 1280, height: 800 });
      await page.goto(base + path);
      return page;
    }
    const casePage = (number) => visit(`cases/fx-1/fx-${number}.html`);
    const drawn = (page, selector) => page.$$eval(selector, (all) => all.map((element) => element.innerText));

    test("a page leads to the mechanisms before and after it", async () => {
      const onwards = async (number) => (await casePage(number)).$$eval(".onwards a", (all) => all.map((link) => `${link.rel} ${link.href.slice(-9)}`));
      assert.deepEqual(await onwards(1001), ["next 1011.html"]);
      assert.deepEqual(await onwards(1021), ["prev 1011.html", "next 1031.html"]);
    });

    test("the smallest failing input and the hidden checks keep their spaces, and mark the difference", async () => {
      const page = await casePage(1031);
      await page.click("#hidden-checks summary");
      assert.deepEqual(await drawn(page, "#hidden-checks .value"), ["'c - d'", "'c   d'", "'c d'", "'e   f'", "'e f'"]);
      assert.deepEqual(await texts(page, ".smallest mark.spaces"), ["  "]);
      assert.match((await texts(page, "#hidden-checks p"))[0], /A hidden check is a fixture that/);
    });

    test("a folded value is cut between items, and copies whole", async () => {
      const page = await casePage(1021);
      const cell = "#broken tbody:nth-of-type(2) td:nth-child(2)";
      const cuts = await texts(page, `${cell} .cut`);
      assert.ok(cuts.length === 2 && cuts.every((cut) => /^'item.*', $/.test(cut)), `${cuts}`);
      const [copied, height] = await page.$eval(cell, (cell) => (getSelection().selectAllChildren(cell), [`${getSelection()}`, cell.offsetHeight]));
      assert.equal(copied.trim(), items(0));
      assert.ok(height < 300);
    });

    test("each call's chain of exceptions stays its own", async () => {
      const [output] = await texts(await casePage(1011), "#broken .stderr pre");
      assert.deepEqual(output.match(/^\w+Error: .*/gm).map((line) => line.replace(/: .*'(.)'/, " $1")), ["ValueError p", "KeyError p", "ValueError q", "KeyError q"]);
    });

    test("a marked word keeps a right-to-left sentence in order", async () => {
      const page = await casePage(1021);
      for (const selector of ["#fixed .diff del", "#broken [data-outcome] td:nth-child(2)", "#broken-L2"]) {
        const lefts = await page.$eval(selector, (element, words) => {
          const walker = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
          const nodes = [];
          while (walker.nextNode()) nodes.push(walker.currentNode);
          return words.map((word) => {
            const [node, range] = [nodes.find((found) => found.data.includes(word)), new Range()];
            range.setStart(node, node.data.indexOf(word));
            range.setEnd(node, node.data.indexOf(word) + 1);
            return range.getBoundingClientRect().left;
          });
        }, SENTENCE);
        assert.deepEqual(lefts, lefts.toSorted((a, b) => b - a), selector);
      }
      assert.equal((await texts(page, "#fixed .diff del mark"))[0], SENTENCE[1]);
    });

    test("an insertion and an identical fix are called so, and a label's control is named", async () => {
      const page = await casePage(1001);
      assert.deepEqual(await texts(page, ".key li"), ["The unsuccessful fix is identical", "The repair only adds lines after line 2"]);
      assert.deepEqual(await texts(page, "#attempt > p:not(.digest), #fixed figcaption"), [
        "This source is identical to the failure's.",
        "What changed from the failure: it only adds lines",
      ]);
      assert.equal((await page.$$(":is(.grid th, .checks td) [data-control='U+202E']")).length, 4);
    });
  });
}
