// The case page and the home page, as they are drawn.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { cpSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, before, describe, test } from "node:test";
import puppeteer from "puppeteer-core";
import { launchOptions, texts } from "./browsers.js";
import { binary, repository, sampleSite, serveFolder } from "./site.js";

const ODD = "cases/fx-2/fx-2001.html";
const PASTED = "cases/fa-90/fa-90051.html";
const root = sampleSite();
// As the second release recorded it, with the checks pasted into each stage.
cpSync(join(repository, "tests/released-format-2"), join(root, "content/cases"), { recursive: true });
const digits = (middle) => `K = "${"1".repeat(700)}${middle}${"2".repeat(700)}"  # \u202e unseen\n`;
const solve = (order, letter, last) => `def solve(x):
    if x == 1:
        return ["שלום", ${order}]
    if x == 2:
        return "ab " * 3000 + "${letter}" + " cd" * 3000
${last}
`;
const files = {
  "case.md": `+++\nid = "FX-2001"\ntitle = "Odd"\ncategory = "Odd"\ncontract = "Rules:\\n    indented"
root_cause = "الدالة solve لا ترتب."\n+++\n![A plot](plot.svg)\n\n|${"a|".repeat(9)}\n|${"-|".repeat(9)}\n|${"wwwwwwwwww|".repeat(9)}`,
  "plot.svg": '<svg xmlns="http://www.w3.org/2000/svg" width="40" height="30"/>',
  "fixtures.py": 'fixtures = [[("a", 1, ["שלום", 1, 2]), ("b", 2, "ab " * 3000 + "Y" + " cd" * 3000), ("c", 3, 0), ("d", 4, 0)]]',
  "broken.py": digits(7) + solve("2, 1", "X", "    return {}[x]"),
  "attempt.py": digits(8) + solve("2, 1", "X", '    __import__("sys").stderr.write("noise\\n" * 9000)').replace("  return [", "return ["),
  "fixed.py": digits(7) + solve("1, 2", "Y", "    return 0"),
};
mkdirSync(join(root, "content/cases/odd"));
Object.entries(files).forEach(([name, text]) => writeFileSync(join(root, "content/cases/odd", name), text));
const stage = (source) => ({ source: `import os\r\n\r\ndef solve(x):\r\n    ${source}\r\nsolve(1)\r\n` });
const records = Array.from({ length: 59 }, (_, at) => ({
  id: `FX-30${at + 10}`,
  title: "Killed",
  category: `A field of study, number ${at}`,
  family: `killed-${at}`,
  contract: "Any.",
  root_cause: "Some.",
  implementations: { broken: stage("os.abort()"), attempt: stage("os.abort();") },
}));
writeFileSync(join(root, "content/cases/killed.json"), JSON.stringify(records));
writeFileSync(join(root, "casebook.toml"), 'accent = "#ffee00"');
const { base } = await serveFolder(join(root, "public"));
execFileSync(binary, ["build", "--root", root, "--no-search", "--base-url", base], { stdio: "pipe" });
const record = (path) => JSON.parse(readFileSync(join(root, "public", path.replace("html", "json"))));

for (const [name, options] of Object.entries(launchOptions())) {
  describe(name, () => {
    let browser;
    before(async () => (browser = await puppeteer.launch(options)));
    after(() => browser.close());

    async function visit(path, width = 1280, height = 800) {
      const page = await browser.newPage();
      await page.setViewport({ width, height });
      await page.goto(base + path);
      return page;
    }
    const box = (page, selector) => page.$eval(selector, (element) => element.getBoundingClientRect().toJSON());
    const style = (page, selector, key, part) => page.$eval(selector, (element, ...rest) => getComputedStyle(element, rest[1])[rest[0]], key, part);
    const ids = (page, selector) => page.$$eval(selector, (all) => all.map((element) => element.id));
    /** Where the first of each of these texts is drawn. */
    const places = (page, selector, wanted) =>
      page.$eval(selector, (element, wanted) => {
        const walker = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
        const nodes = [];
        while (walker.nextNode()) nodes.push(walker.currentNode);
        return wanted.map((text) => {
          const [node, range] = [nodes.find((found) => found.data.includes(text)), new Range()];
          range.setStart(node, node.data.indexOf(text));
          range.setEnd(node, node.data.indexOf(text) + text.length);
          return range.getBoundingClientRect().left;
        });
      }, wanted);

    test("the failure marks the lines that change, and a number leads to its line", async () => {
      const page = await visit(ODD);
      assert.deepEqual(await ids(page, "#broken pre [data-changed~=fixed]"), ["broken-L4", "broken-L6", "broken-L7"]);
      assert.notEqual(await style(page, "#broken-L4", "backgroundColor"), await style(page, "#broken-L3", "backgroundColor"));
      await page.click("#broken-L5 a");
      assert.deepEqual(await ids(page, ":target"), ["broken-L5"]);

      const closed = await visit(`${PASTED}#fixed-L40`);
      assert.notEqual(await style(closed, "#broken-L5", "color"), await style(closed, "#broken-L2", "color"));
      const { top } = await box(closed, "#fixed-L40");
      assert.ok(top > 0 && top < 800 && (await box(closed, "#fixed .fold")).height > 1000, `${top}`);
    });

    test("a gated page marks only what the unsuccessful fix changes, and tells of the failure", async () => {
      const page = await visit("cases/fa-90/fa-90031.html");
      assert.deepEqual(new Set(await page.$$eval("[data-changed]", (all) => all.map((line) => line.dataset.changed))), new Set(["attempt"]));
      assert.match((await texts(page, ".dead-end"))[0], /^\s*The failureThe program fails \d of its \d checks\.Unsuccessful approach/);
    });

    test("a traceback stands once, and leads to the line that it names", async () => {
      const page = await visit(ODD);
      const [output] = await texts(page, "#broken .stderr pre");
      assert.match(output, /^Traceback[^T]*KeyError: 3\nKeyError: 4$/);
      await page.click("#broken .stderr a");
      assert.deepEqual(await texts(page, ":target"), ["    return {}[x]"]);
    });

    test("a diff shows a change in a long line, and one in white space", async () => {
      const page = await visit(ODD, 360);
      assert.deepEqual((await texts(page, "#attempt .diff mark")).slice(0, 3), ["7", "8", "  "]);
      assert.ok((await texts(page, "#attempt .diff ins"))[0].length < 200);
      assert.match(await style(page, "#attempt mark.spaces", "backgroundImage"), /gradient/);
    });

    test("values and code keep their order, prose has its own, and a control is seen", async () => {
      const page = await visit(ODD);
      for (const selector of ["#broken [data-outcome] td:nth-child(2)", "#broken-L4", "#fixed .diff del"]) {
        const lefts = await places(page, selector, ["שלום", "2", "1", "]"]);
        assert.deepEqual(lefts, lefts.toSorted((a, b) => a - b), selector);
      }
      const [first, last] = await places(page, ".cause p", ["الدالة", "ترتب"]);
      assert.ok(first > last);
      const [u, n] = await places(page, "#broken-L1", ["u", "ee"]);
      assert.ok(u < n && (await box(page, "#broken-L1 [data-control='U+202E']")).width > 20);
      const [rules, indented] = await places(page, ".text p", ["Rules", "indented"]);
      assert.ok(indented > rules + 8);
    });

    test("what is long is folded around its difference, and nothing widens the page", async () => {
      const page = await visit(ODD, 360);
      const cell = "#broken tbody:nth-of-type(2) td:nth-child(2)";
      assert.deepEqual(await page.evaluate(() => [document.documentElement.scrollHeight < 10_000, document.documentElement.scrollWidth <= 360]), [true, true]);
      assert.deepEqual(await texts(page, `${cell} > mark`), ["X"]);
      assert.equal((await texts(page, cell))[0].length, 18_003);
      await page.click(`${cell} input`);
      assert.ok((await box(page, cell)).height > 5000);
      assert.ok(await page.$eval(".wide", (frame) => frame.scrollWidth > frame.clientWidth));
      assert.equal(await page.$eval(".prose img", (image) => image.naturalWidth), 40);
    });

    test("a selection copies every byte, and the button keeps off the code and speaks", async () => {
      for (const path of [ODD, "cases/fx-3/fx-3010.html"]) {
        const page = await visit(path, 360);
        await page.evaluate(() => {
          addEventListener("copy", (event) => (window.copied = event.clipboardData.getData("text/plain")));
          const lines = document.querySelectorAll("#broken pre [id]");
          const last = lines[lines.length - 1];
          getSelection().setBaseAndExtent(lines[0], 0, last, last.childNodes.length);
        });
        await page.keyboard.down("Control");
        await page.keyboard.press("c");
        await page.keyboard.up("Control");
        assert.equal(await page.evaluate(() => window.copied), record(path).implementations.broken.source);
        assert.ok((await box(page, "#broken .copy")).bottom <= (await box(page, "#broken pre")).top);
        await page.click("#broken .copy");
        await page.waitForFunction(() => / the source$/.test(document.querySelector(".announcement[role=status]").textContent));
      }
    });

    test("a signal has a name", async () => {
      const page = await visit("cases/fx-3/fx-3010.html");
      assert.deepEqual(await texts(page, "#broken header .tag"), ["Ended by SIGABRT"]);
    });

    test("on paper no line is cut, and Broke needs no background", { skip: name === "Firefox" && "it cannot emulate print" }, async () => {
      const page = await visit("cases/fa-70/fa-70566.html", 700);
      await page.emulateMediaType("print");
      assert.equal(await style(page, ".grid .broke", "color"), await style(page, ".grid .failed", "color"));
      await page.goto(base + PASTED);
      await page.evaluate(() => dispatchEvent(new Event("beforeprint")));
      const isCut = (element) => element.scrollWidth > element.clientWidth + 1 || element.scrollHeight > element.clientHeight + 1;
      const cut = await Promise.all((await page.$$("pre, .fold, .fold > :first-child")).map((element) => element.evaluate(isCut)));
      assert.ok(cut.length > 6 && !cut.includes(true));
    });

    test("the home page opens with three stages, and names every category", async () => {
      for (const [width, height] of [[360, 640], [800, 600], [1280, 720]]) {
        const page = await visit("index.html", width, height);
        assert.equal((await texts(page, ".example code")).length, 3);
        assert.ok((await box(page, ".example")).bottom <= height, `${width}: ${(await box(page, ".example")).bottom}`);
        const drawn = (selector) => page.$$eval(selector, (all) => all.map((name) => name.getBoundingClientRect()).filter((at) => at.height > 9 && at.right <= innerWidth).length);
        assert.equal(await drawn(".shares a"), 71);
        assert.equal(await drawn(".map b"), width > 768 ? (await page.$$(".map a")).length : 0);
        assert.deepEqual(await texts(page, ".legend span"), ["Open repair", "Gated repair", "No repair yet"]);
      }
    });

    test("a pale accent still gives dark links", async () => {
      const page = await visit("index.html");
      assert.equal(await style(page, ".masthead", "borderTopColor"), "rgb(255, 238, 0)");
      assert.match(await style(page, ".example a", "color"), /^oklch\(0\.46 /);
    });

    test("the 404 page offers a case even without the search index", async () => {
      const page = await visit("cases/FX-2001");
      assert.equal(await (await page.waitForSelector("#go-to a")).evaluate((link) => link.href), base + ODD);
    });
  });
}
