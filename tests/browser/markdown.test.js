// Markdown looks as it does on GitHub, and the header is the site's own.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { test } from "node:test";
import axe from "axe-core";
import { binary, host, mechanism, open, siteWith } from "./support.js";

const markdown = `# Two_Words

Second[^B] comes first[^a], twice[^b]. From $x_1*y_1*z$ to $5 or *so*, and $$a\\\\b$$.

[^a]: The *one*.
[^b]: The other, with one more.[^fixed]
[^fixed]: Inner.
[^unused]: Never.

> [!CAUTION]
> Sharp.

- [x] Done
- [ ] Open

| Left | Middle | Right |
|:--|:-:|--:|
| 1 | 2 | 3 |

## read_all() & more

[Here](#read_all--more), [released](#read-all-more), [top](#two_words).
`;
const weighted = (weight) => `+++\nweight = ${weight}\n+++\nText.`;
const root = siteWith({
  ...mechanism("notes", "FX-1001", { broken: "return x", fixed: "return -x", fixtures: '[[("one", 1, -1)]]', notes: markdown }),
  "content/pages/a-guide.md": markdown,
  ...Object.fromEntries([1, 2, 3, 4, 5, 6, 7].map((weight) => [`content/pages/w${8 - weight}.md`, weighted(weight)])),
  "static/logo.svg": '<svg xmlns="http://www.w3.org/2000/svg" width="30" height="30"><circle cx="15" cy="15" r="15"/></svg>',
  "casebook.toml": 'logo = "logo.svg"',
});
const base = await host(root, { python: "auto" });

for (const path of ["a-guide.html", "cases/fx-1/fx-1001.html"]) {
  test(`${path} has footnotes, tasks, alerts, alignment, formulas and GitHub's anchors`, async () => {
    const page = await open(base + path);
    const all = (selector) => page.locator(`.prose ${selector}`).allInnerTexts();
    assert.equal((await all("> p"))[0].replace(/\s+/g, " "), "Second1 comes first2, twice1. From $x_1*y_1*z$ to $5 or so, and $$a\\\\b$$ .");
    assert.deepEqual((await all(".footnotes li")).map((note) => note.split(" ↩")[0]), ["The other, with one more.3", "The one.", "Inner."]);
    assert.deepEqual(await all("blockquote p"), ["Caution", "Sharp."]);
    assert.deepEqual(await page.$$eval(".prose li input", (boxes) => boxes.map((box) => box.checked)), [true, false]);
    assert.deepEqual(await page.$$eval(".prose td", (cells) => cells.map((cell) => getComputedStyle(cell).textAlign)), ["left", "center", "right"]);
    const dangling = await page.$$eval(".prose a", (links) => links.filter((link) => !document.getElementById(link.hash.slice(1))).map((link) => link.href));
    assert.deepEqual(dangling, []);
    await page.evaluate(axe.source);
    assert.deepEqual((await page.evaluate("axe.run({ preload: false })")).violations.map(({ id }) => id), []);
    assert.deepEqual(page.errors, []);
  });
}

test("pages with a weight come first in the header, and those left out are reported", async () => {
  const page = await open(`${base}index.html`);
  assert.deepEqual(await page.locator(".masthead nav a").allTextContents(), ["Categories", "w7", "w6", "w5", "w4", "w3", "w2"]);
  const { stderr } = spawnSync(binary, ["build"], { cwd: root, encoding: "utf8" });
  assert.deepEqual(stderr.match(/[\w-]+\.md(?=: the header leaves this page out)/g).sort(), ["a-guide.md", "w1.md"]);
});

test("a black logo has a light ground in dark mode, and is the tab's icon", async () => {
  const page = await open(`${base}index.html`, { colorScheme: "dark" });
  assert.equal(await page.$eval(".logo", (logo) => getComputedStyle(logo).backgroundColor), "rgb(243, 241, 234)");
  assert.equal(await page.$eval("link[rel=icon]", (icon) => icon.href), `${base}logo.svg`);
});
