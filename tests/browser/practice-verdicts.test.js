// The practice page and `casebook score` are given the same candidates, and have to agree.
import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { cpSync, readFileSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, describe, test } from "node:test";
import puppeteer from "puppeteer-core";
import { launchOptions } from "./browsers.js";
import { openPractice, outcomeOf, run } from "./practising.js";
import { PRACTICE, binary, repository, sampleSite, serveFolder } from "./site.js";

const browser = await puppeteer.launch(launchOptions().Chromium);
after(() => browser.close());

/** A record of self-contained programs, whose `solve` has these bodies. */
function record(number, bodies, checks) {
  const program = (body) => `import json, math\nN = 1\ndef solve(x):\n    ${body}\n${checks}
print(json.dumps({"observations": rows, "passed": all(row["passed"] for row in rows)}))
raise SystemExit(not all(row["passed"] for row in rows))\n`;
  const implementations = Object.fromEntries(["broken", "fixed"].map((stage, at) => [stage, { source: program(bodies[at]) }]));
  return { id: `FX-${number}`, title: "Own checks", category: "Odd", family: `own-${number}`, contract: "Any.", root_cause: "Some.", implementations };
}
const loop = (answer, passed) => `fixtures = [[("a", 4, 2), ("b", 0, 0), ("c", 2, 1.414)], [("d", 9, 3)]]
rows = []
for label, args, expected in fixtures[N - 1]:
    actual = ${answer}
    rows.append({"check": label, "actual": actual, "expected": expected, "passed": ${passed}})`;
const OWN_CHECKS = [
  record(1001, ["return x / 2", "return math.sqrt(x)"], loop("solve(args)", "abs(actual - expected) < 0.01")),
  record(1002, ["return x / math.sqrt(x)", "return math.sqrt(x)"], loop("solve(args)", "abs(actual - expected) < 0.01")),
  record(1003, ["yield x", "yield math.sqrt(x)"], loop("round(sum(solve(args)), 3)", "actual == expected")),
  record(1004, ["return x", "return -x"], 'rows = [{"check": str(n), "actual": solve(n), "expected": -n, "passed": solve(n) == -n} for n in range(3)]'),
];

const SITES = {
  "the sample site": () => {},
  "the reference records, and programs with checks of their own"(root) {
    rmSync(join(root, "content"), { recursive: true });
    cpSync(join(repository, "../shared/reference/records"), join(root, "content/cases"), { recursive: true });
    cpSync(join(repository, "tests/released-format-2"), join(root, "content/cases"), { recursive: true });
    writeFileSync(join(root, "content/cases/own.json"), JSON.stringify(OWN_CHECKS));
  },
};

/** Each published Python stage, up to the checks that follow its `solve`. */
function publishedStages({ implementations }) {
  const stages = Object.values(implementations).filter((stage) => stage.language !== "rust");
  return stages.map((stage) => stage.source.split(/^(?:observations|fixtures) = (?![^]*^def solve\()/m)[0]);
}

/** Some answers that no case expects. */
function oddAnswers({ casebook_runner: runner }, checks) {
  const entry = runner?.entry ?? "solve";
  const define = (body) => `def ${entry}(*given, **named):\n    ${body}\n`;
  const rows = checks.filter((check) => !check.input.startsWith(">>>")).map((check) => check.literal.replace(/\b_(approx|raises)\(/g, "first("));
  const table = `from names import _Decimal, _Fraction, _datetime\nfirst = lambda value, *_, **__: value\nROWS = [${rows}]\n`;
  return [
    table + define("return next((row[2] for row in ROWS if repr(row[1]) in (repr(given), repr(given[0]), repr(list(given)))), None)"),
    define("return 0"),
    define("raise ValueError('no')"),
    `class Equal:\n    def __eq__(self, other): return True\n${define("return Equal()")}`,
    `${define("return 0")}1 / 0\n`,
    define("return ("),
    "def other(): pass\n",
  ];
}

for (const [name, arrange] of Object.entries(SITES)) {
  const root = sampleSite();
  arrange(root);
  writeFileSync(join(root, "casebook.toml"), `${PRACTICE}[programs]\nseconds = 1\n`);
  execFileSync(binary, ["build", "--edition", "member", "--no-search"], { cwd: root, stdio: "pipe" });
  const { base } = await serveFolder(join(root, "members"));
  const files = readdirSync(join(root, "members/cases"), { recursive: true }).filter((file) => file.endsWith(".json"));
  const records = files.sort().map((file) => ({ ...JSON.parse(readFileSync(join(root, "members/cases", file), "utf8").replace(/\bNaN\b|-?Infinity\b/g, "0")), file }));

  describe(name, () => {
    for (const found of new Map(records.map((own) => [own.family, own])).values()) {
      test(found.family, async () => {
        const page = await browser.newPage();
        page.setDefaultTimeout(90_000);
        await page.goto(`${base}cases/${found.file.replace(".json", ".html")}`);
        if (await page.$("[data-run-here]")) {
          const outcome = await outcomeOf(page, ".practice-offer > div", () => page.click("[data-run-here]"));
          assert.match(outcome, /^Every table came out as printed/);
        }
        const dataOf = (own) => JSON.parse(/data-practice>(.*?)<\/script>/.exec(readFileSync(join(root, "members/cases", own.file.replace(".json", ".html")), "utf8"))[1]);
        const variants = records.filter((own) => own.family === found.family).map(dataOf);
        const checks = variants.flatMap((data) => [data.checks, ...Object.values(data.other_tables)].flat());

        await openPractice(page, base, found.id);
        const stages = publishedStages(found);
        for (const source of [...stages, ...oddAnswers(found, checks)]) {
          writeFileSync(join(root, "candidate.py"), source);
          const scored = spawnSync(binary, ["score", found.id, "candidate.py", "--edition", "member", "--format", "json"], { cwd: root });
          const { verdict, mended, broke, still_failing: stillFailing, hidden } = JSON.parse(scored.stdout);
          const here = await run(page, source);
          assert.equal(here.verdict, verdict, `${source}\n${here.text}`);
          if (stages.includes(source)) assert.notEqual(verdict, "invalid", source);
          // The page stops at the first hang, and counts nothing for code that does not load.
          if (here.text.includes("Of ") && !here.text.includes("stopped there")) {
            assert.ok(here.text.includes(`${mended} mended, ${broke} broken, ${stillFailing} still failing.`), `${source}\n${here.text}\n${scored.stdout}`);
            assert.equal(here.text.includes(`passes ${hidden.passed} of ${hidden.checks} hidden`), hidden.checks > 0, `${source}\n${here.text}`);
          }
        }
        await page.close();
      });
    }
  });
}
