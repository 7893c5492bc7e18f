// A programmer searches for the code or the error that is in front of them.
import assert from "node:assert/strict";
import { test } from "node:test";
import { host, mechanism, open, siteWith } from "./support.js";

const variant = (id, fields) => ({
  id,
  title: "Ledger",
  category: "Money",
  family: "ledger",
  contract: "A billion rows fit.",
  root_cause: "Some.",
  implementations: { broken: { source: "raise ValueError" } },
  ...fields,
});
const root = siteWith({
  ...mechanism("digits", "FX-1001", {
    broken: 'return x[0].isdigit()  # commentword\n"stringword"',
    fixed: "return bool(x) and x[0].isdecimal()",
    fixtures: '[[("fixtureword", [], False), ("one", ["1"], True)]]',
    fields: { tags: ["tokenizer"] },
    notes: "Seen in a *lexer*. <!-- privateword -->",
  }),
  ...mechanism("halves", "FX-1011", {
    broken: "return round(x)",
    fixed: "from fractions import Fraction\nreturn int(Fraction(x) + Fraction(1, 2))",
    fixtures: '[[("half", 2.5, 3)]]',
  }),
  ...mechanism("renewal", "FX-1021", {
    broken: "return x + x",
    fixed: "secret_helper = abs\nreturn secret_helper(x)",
    fixtures: '[[("one", 1, 1)]]',
    fields: { member_only: true, abstract: "A customer is billed twice.", contract: `It is out of the list's range, or its index. ${"And so on. ".repeat(300)}Keep each fraction.` },
  }),
  "content/cases/ledger.json": JSON.stringify([
    variant("FX-1031"),
    variant("FX-1032", { relevance: "Auditors notice.", implementations: { broken: { source: "2.0 ** 9999" } } }),
  ]),
  "content/cases/stock.json": JSON.stringify(
    variant("FX-1041", {
      title: "Stock",
      family: "stock",
      contract: "None.",
      implementations: { broken: { source: "try:\n    {}['sku']\nexcept KeyError as error:\n    raise RuntimeError('no stock\\nask the warehouse') from error" } },
    }),
  ),
  "content/pages/guide.md": "# Guide\n\nHow to **con**tribute a lexer.",
});
const base = await host(root, { python: "auto" });

/** The status, and each result's title with the places where it matched and the marked words. */
async function search(query) {
  const page = await open(`${base}search.html?q=${encodeURIComponent(query)}`);
  await page.waitForSelector("#results[aria-busy=false]", { state: "attached" });
  const results = await page.$$eval("#results li", (items) => items.map((item) => [...item.querySelectorAll("h2, .where, mark")].map((part) => part.textContent).join(" | ")));
  const [status, links] = [await page.textContent("#status"), await page.$$eval("#results a", (all) => all.map((link) => link.getAttribute("href")))];
  assert.deepEqual(page.errors, []);
  await page.close();
  return { status, results, links };
}

test("names, exceptions, tags, notes and pages are found, and a hit says where", async () => {
  for (const [query, ...results] of [
    ["str.isdigit", "digits | Names in the failure | isdigit"],
    ["isdecimal()", "digits | Names in the repair | isdecimal"],
    ["round(2.5)", "halves | Names in the failure | round"],
    ["IndexError", "digits | Exception in the failure | IndexError:"],
    ["IndexError: list index out of range", "digits | Exception in the failure | IndexError: | list | index | out | of | range"],
    ["tokenizer", "digits | Tags | tokenizer"],
    ["contribute", "Guide | contribute"],
  ]) {
    assert.deepEqual((await search(query)).results, results, query);
  }
  assert.equal((await search("lexer")).status, "1 mechanism and 1 page");
});

test("prose ranks above code, however long it is", async () => {
  assert.deepEqual((await search("Fraction")).results, ["renewal | Contract | fraction.", "halves | Names in the repair | Fraction"]);
});

test("what one variant alone has leads to that variant", async () => {
  for (const [query, result] of [
    ["auditor", "Ledger | Why it matters, FX-1032 | Auditors"],
    ["OverflowError", "Ledger | Exception in the failure, FX-1032 | OverflowError:"],
  ]) {
    assert.deepEqual(await search(query), { status: "1 mechanism", results: [result], links: ["cases/fx-1/fx-1032.html"] });
  }
});

test("a withheld repair, comments, strings and fixtures are not indexed", async () => {
  for (const word of ["secret_helper", "privateword", "commentword", "stringword", "fixtureword"]) {
    assert.equal((await search(word)).status, `Nothing matches “${word}”.`);
  }
});

test("unknown words leave the best partial match, and a word finds only its own forms", async () => {
  const { status, results } = await search("my subscription is billed twice");
  assert.equal(status, "1 mechanism with some of the words. The best match leaves out “my” and “subscription”.");
  assert.deepEqual(results, ["renewal | Summary | is | billed | twice."]);
  assert.deepEqual((await search("billing")).results, ["renewal | Summary | billed"]);
  assert.deepEqual((await search("billi")).results, ["Ledger | Contract | billion"]);
});

test("a pasted exception finds its type first, whatever its message says", async () => {
  const frames = 'Traceback (most recent call last): File "shop.py", line 3, in bill a customer twice';
  for (const query of ["KeyError: 'customer'", `${frames} KeyError: 'customer'`, `KeyError: ${[..."abcdefghijklmn"].join("x ")} customer`]) {
    assert.match((await search(query)).results[0], /^Stock .*KeyError/, query);
  }
  assert.deepEqual((await search("warehouse")).results, ["Stock | Exception in the failure | warehouse"]);
});

test("a query of punctuation alone matches nothing", async () => {
  for (const query of ["//", "[]", '""']) assert.equal((await search(query)).status, `Nothing matches “${query}”.`);
});
