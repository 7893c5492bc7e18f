// Practice and "Run it here", as a reader meets them.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { after, before, describe, test } from "node:test";
import axe from "axe-core";
import puppeteer from "puppeteer-core";
import { launchOptions, says, texts } from "./browsers.js";
import { openPractice, outcomeOf, practiceUrl, run, write } from "./practising.js";
import { PRACTICE, binary, sampleSite, serveFolder } from "./site.js";

const FIXED = "def solve(x):\n    return abs(x) + 0 * len('a withheld remark')\n";
const LOOKUP = "def solve(x):\n    return {-3: 3, 2: 2, -7: 7}.get(x, 0)\n";
const RUNTIME = /practice\/runtime\//;

const root = sampleSite();
const casebook = (...words) => execFileSync(binary, words, { cwd: root, encoding: "utf8", stdio: "pipe" }).trim();
function mechanism(name, id, fields, files) {
  const folder = join(root, "content/cases", name);
  mkdirSync(folder);
  const prose = `title = "<b>${name}</b>"\ncategory = "Odd"\ncontract = "Give the size. </script>"\nroot_cause = "The sign stays."`;
  writeFileSync(join(folder, "case.md"), `+++\nid = "${id}"\n${prose}\n${fields}\n+++\n`);
  Object.entries(files).forEach(([file, text]) => writeFileSync(join(folder, file), text));
}
mechanism("size", "FX-1001", 'member_only = true\nfailed_approach = "Negate it."', {
  "fixtures.py": 'fixtures = [[("below", -3, 3), ("above", 2, 2)], [("far below", -7, 7)]]',
  "broken.py": "import math\n\ndef solve(x):\n    return x\n",
  "attempt.py": "import math\n\ndef solve(x):\n    return -x if x != -7 else 0\n",
  "fixed.py": FIXED,
});
mechanism("width", "FX-1011", "", {
  "fixtures.py": 'fixtures = [[("bits", 0, 64)]]',
  "broken.py": "import sys\ndef solve(x):\n    return sys.maxsize.bit_length()\n",
  "fixed.py": "def solve(x):\n    return 64\n",
});
const server = await serveFolder(join(root, "public"));
writeFileSync(join(root, "casebook.toml"), `base_url = "${server.base}"\n${PRACTICE}[programs]\nseconds = 2\nmemory_mb = 200\n`);
casebook("audit", "size", "--write");
const invitation = casebook("members", "add", "reader");
casebook("build", "--no-search");

for (const [name, options] of Object.entries(launchOptions())) {
  describe(name, () => {
    let browser, page;
    async function newPage() {
      const made = await (await browser.createBrowserContext()).newPage();
      made.setDefaultTimeout(90_000);
      return made;
    }
    const draft = () => page.$eval("#code", (area) => area.value);
    async function chord(modifier, key) {
      await page.keyboard.down(modifier);
      await page.keyboard.press(key);
      await page.keyboard.up(modifier);
    }
    before(async () => {
      browser = await puppeteer.launch(options);
      page = await newPage();
    });
    after(() => browser.close());

    test("a case leads to its failing code and its hints, and no Python is downloaded yet", async () => {
      server.requests.length = 0;
      await page.goto(`${server.base}cases/fx-1/fx-1001.html`);
      assert.deepEqual(server.requests.filter((path) => /practice/.test(path)), []);
      await page.click(".practice-offer a");
      await page.waitForSelector("#exercise:not([hidden])");
      assert.deepEqual(await texts(page, "#title, #contract"), ["<b>size</b>", "Give the size. </script>"]);
      assert.equal(await draft(), "import math\n\ndef solve(x):\n    return x\n");
      assert.deepEqual(await texts(page, "#tables [data-outcome] td:first-child"), ["below", "above"]);
      assert.deepEqual(await texts(page, "#hints li"), ["The root cause", "The marked line", "The unsuccessful fix"].map((hint) => `${hint}Show`));
      await page.$$eval("#hints button", (buttons) => buttons.forEach((button) => button.click()));
      assert.match((await texts(page, "#hints"))[0], /The sign stays.*line 4 of the failing code:return x.*Negate it.*x != -7/s);
      assert.deepEqual(server.requests.filter((path) => RUNTIME.test(path)), []);
    });

    test("a failed download says so, the next shows its progress, and a later page needs none", async () => {
      server.failing = /\.wasm$/;
      assert.match((await run(page)).text, /could not be downloaded/);
      [server.failing, server.slow] = [null, /\.wasm$/];
      const running = run(page);
      await says(page, "of 13.");
      server.slow = null;
      assert.match((await running).text, /Of 3 checks in 2 variants: 0 mended, 0 broken, 2 still failing/);
      server.requests.length = 0;
      await openPractice(page, server.base, "FX-1001");
      assert.equal((await run(page)).verdict, "failed");
      assert.deepEqual(server.requests.filter((path) => RUNTIME.test(path)), []);
    });

    test("a run shows what changed, what was printed, and errors at the editor's lines", async () => {
      const { text } = await run(page, "\n\ndef solve(x):\n    print('<i>got</i>', x)\n    return [3][x + 3]\n");
      assert.match(text, /1 mended, 1 broken, 1 still failing.*Line 5: IndexError/s);
      assert.deepEqual(await texts(page, "#tables [data-outcome] td:last-child"), ["Mended", "Broken", "Still fails"]);
      assert.equal((await texts(page, ".printed pre"))[0], "<i>got</i> -3\n");
      await page.click("#verdict .line-link");
      assert.equal(await page.$eval("#code", (area) => area.value.slice(area.selectionStart, area.selectionEnd)), "    return [3][x + 3]");
      assert.match((await run(page, "x = 1\ndef solve(:")).text, /Line 2: SyntaxError/);
      assert.deepEqual(await texts(page, ".at-fault"), ["2"]);
    });

    test("a lookup table fails on the smallest failing input, and a visitor hears of the hidden checks", async () => {
      const { verdict, text } = await run(page, LOOKUP);
      assert.equal(verdict, "overfit");
      assert.match(text, /On -1, the smallest failing input, it gives 0 in place of 1.*also has \d+ hidden checks/s);
    });

    test("nothing that one run changes is left for the next", async () => {
      await run(page, "import builtins, decimal, math\nbuiltins.left = math.left = 1\ndecimal.getcontext().prec = 2\nopen('left', 'w')\nsolve = id");
      const clean = "import builtins, decimal, math, os\nassert not (hasattr(builtins, 'left') or hasattr(math, 'left') or os.listdir())";
      assert.equal((await run(page, `${clean}\nassert decimal.getcontext().prec == 28\nsolve = abs`)).verdict, "repaired");
    });

    test("each limit and the Stop button end a run, and the next one works", async () => {
      for (const [body, words] of [
        ["while True: pass", "did not finish"],
        ["return len('x' * 300_000_000)", "ran out of memory"],
        ["while True: print('x' * 9999)", "printed too much"],
        ["import os; os._exit(1)", "ended the interpreter"],
      ]) {
        assert.match((await run(page, `def solve(x):\n    ${body}`)).text, new RegExp(`It ${words}`));
      }
      const running = run(page, "while True: pass");
      await says(page, "Running…");
      await page.click("#verdict button");
      assert.equal((await running).text.trim(), "Stopped.");
      assert.equal((await run(page, "solve = abs")).verdict, "repaired");
    });

    test("an input of the reader's own runs on their code and on each published stage", async () => {
      const answer = async (input) => {
        await page.$eval("#input", (area, value) => (area.value = value), input);
        return outcomeOf(page, "#answers", () => page.click("#try .button"));
      };
      await answer("Decimal('-1.5')");
      assert.deepEqual(await texts(page, "#answers dt"), ["Your code", "The failure", "The unsuccessful fix"]);
      assert.deepEqual(await texts(page, "#answers dd"), ["Decimal('1.5')", "Decimal('-1.5')", "Decimal('1.5')"]);
      assert.match(await answer("[1,"), /no Python value/);
    });

    test("the editor indents, lets the keyboard out, and keeps its draft; a success leads on", async () => {
      await write(page, "");
      await page.focus("#code");
      await page.keyboard.press("Tab");
      assert.equal(await page.evaluate("document.activeElement.id"), "run");
      await page.focus("#code");
      await page.keyboard.type("def solve(x):\nif x < 0:\nreturn -x\n");
      await page.keyboard.press("Backspace");
      await chord("Shift", "Tab");
      await page.keyboard.press("Tab");
      await page.keyboard.type("return x");
      const typed = "def solve(x):\n    if x < 0:\n        return -x\n    return x";
      assert.deepEqual([await draft(), await texts(page, "#line-numbers span")], [typed, ["1", "2", "3", "4"]]);
      assert.match(await outcomeOf(page, "#verdict", () => chord("Control", "Enter")), /^Repaired.*Next: <b>width/s);
      await page.keyboard.press("Escape");
      await page.keyboard.press("Tab");
      assert.equal(await page.evaluate("document.activeElement.id"), "run");

      await openPractice(page, server.base, "fx-1002");
      assert.deepEqual([await draft(), await texts(page, "#title .tag")], [typed, ["Solved"]]);
      await page.goto(practiceUrl(server.base, "FX-9999"));
      await says(page, "no such case");
      assert.deepEqual(await texts(page, "#progress li"), ["<b>size</b> Solved"]);
    });

    test("where the browser's Python gives another table, both pages say so and there is no verdict", async () => {
      await page.goto(`${server.base}cases/fx-1/fx-1011.html`);
      const outcome = await outcomeOf(page, ".practice-offer > div", () => page.click("[data-run-here]"));
      assert.match(outcome, /Not every table.*bits: 31 here, and 63 on the page.*The verified repair: as printed/s);
      await openPractice(page, server.base, "FX-1011");
      assert.equal((await run(page, "def solve(x): return 64")).verdict, "none");
    });

    test("a member gets the repair and the hidden checks, and on a host without headers code reaches nothing", async (t) => {
      const reached = [];
      const other = createServer((request, response) => reached.push(request.url) && response.end());
      other.on("connection", () => reached.push("a connection"));
      await once(other.listen(0, "127.0.0.1").unref(), "listening");
      const strict = server.headers;
      t.after(() => (server.headers = strict));
      server.headers = {};
      const member = await newPage();
      await member.goto(invitation);
      await says(member, "You are signed in");
      await openPractice(member, server.base, "FX-1001");
      await member.click("#hints li:last-child button");
      await says(member, "a withheld remark");
      assert.match((await run(member, LOOKUP.replace("{", "{-1: 1, "))).text, /^Not yet.*passes \d+ of \d+ hidden checks/s);
      assert.match((await run(member, "solve = abs")).text, /^Repaired.*passes (\d+) of \1 hidden checks/s);

      server.requests.length = 0;
      const apart = 'assert js.origin == "null" and not any(hasattr(js, name) for name in ["document", "window", "localStorage"])';
      assert.equal((await run(member, `import js\n${apart}\nsolve = abs`)).verdict, "repaired");
      const addresses = JSON.stringify([`http://127.0.0.1:${other.address().port}/`, `${server.base}probe`]);
      for (const request of [
        "js.WorkerGlobalScope.prototype.fetch.call(js.self, url)",
        "js.WebSocket.new(url.replace('http', 'ws'))",
        "js.Worker.new(f'data:text/javascript,fetch(`{url}`);import(`{url}`)')",
        "call = js.XMLHttpRequest.new(); call.open('GET', url, False); call.send()",
      ]) {
        const source = `import js, time\nfor url in ${addresses}:\n    print("trying")\n    try: ${request}\n    except Exception: pass\ntime.sleep(0.5)\nsolve = abs`;
        assert.match(await run(member, source).then(() => member.$eval("#verdict", (found) => found.textContent)), /trying/);
      }
      assert.deepEqual([reached, server.requests], [[], []]);
    });

    test("a host whose policy forbids the worker is named as the cause", async (t) => {
      const strict = server.headers;
      t.after(() => (server.headers = strict));
      server.headers = { "Content-Security-Policy": strict["Content-Security-Policy"].replace(/worker-src[^;]*;/, "") };
      await openPractice(page, server.base, "FX-1001");
      assert.match((await run(page)).text, /could not start.*worker-src data:/);
    });

    test("it works in the preview, where only the member view has the repair", async (t) => {
      const preview = spawn(binary, ["serve", "--port", "0"], { cwd: root });
      t.after(() => preview.kill());
      const base = new URL(server.base).pathname.replace(/^/, new URL(/http\S+/.exec(await once(preview.stdout, "data"))[0]).origin);
      for (const [view, hints] of [["public", 3], ["member", 4]]) {
        await openPractice(page, base, `FX-1001&view=${view}`);
        assert.equal((await texts(page, "#hints li")).length, hints);
      }
      assert.match((await run(page, "solve = abs")).text, /^Repaired.*passes (\d+) of \1 hidden checks/s);
    });

    test("it is sound in light and dark, from a phone to a desktop", { skip: name === "Firefox" && "it cannot emulate a colour scheme" }, async () => {
      await openPractice(page, server.base, "FA-90051");
      await run(page, `def solve(*given):\n    print("${"W".repeat(200)}")\n    return {}[given]`);
      await outcomeOf(page, "#answers", () => page.click("#try .button"));
      await page.$$eval("#hints button", (buttons) => buttons.forEach((button) => button.click()));
      await page.evaluate(axe.source);
      for (const value of ["light", "dark"]) {
        await page.emulateMediaFeatures([{ name: "prefers-color-scheme", value }]);
        for (const width of [360, 1280]) {
          await page.setViewport({ width, height: 800 });
          assert.equal(await page.evaluate("document.documentElement.scrollWidth"), width);
          const { violations } = await page.evaluate("axe.run({ preload: false, iframes: false })");
          assert.deepEqual(violations.map(({ id, nodes }) => `${id} at ${width}: ${nodes[0].html}`), []);
        }
      }
    });
  });
}

test("no public file has the repair, though the failure's page has data for practice", () => {
  const html = readFileSync(join(root, "public/cases/fx-1/fx-1001.html"), "utf8");
  assert.ok(html.includes("data-practice") && html.includes('"hidden_checks":[]') && !html.includes("withheld remark"));
});
