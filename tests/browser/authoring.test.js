// An author's round trip between an editor and the preview.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, before, describe, test } from "node:test";
import puppeteer from "puppeteer-core";
import { launchOptions } from "./browsers.js";
import { binary, sampleSite } from "./site.js";

for (const [name, options] of Object.entries(launchOptions())) {
  describe(name, () => {
    const root = sampleSite();
    const file = (name) => join(root, "content/cases/my-bug", name);
    const edit = (name, from, to) => writeFileSync(file(name), readFileSync(file(name), "utf8").replace(from, to));
    let browser, server, url;

    async function serve(port) {
      server = spawn(binary, ["serve", "My bug", "--port", port], { cwd: join(root, "content/pages") });
      url = new URL(/http\S+/.exec(await once(server.stdout, "data"))[0]);
    }
    async function visit(address) {
      const page = await browser.newPage();
      await page.goto(address);
      return page;
    }
    /** A reload at any moment must not end the wait. */
    async function shows(page, words) {
      const text = () => page.evaluate("document.body.innerText").catch(() => "");
      for (let tries = 0; !(await text()).includes(words); tries++) {
        assert.ok(tries < 300, `no “${words}” in ${await text()}`);
        await new Promise((resolve) => setTimeout(resolve, 100));
      }
    }
    before(async () => {
      browser = await puppeteer.launch(options);
      execFileSync(binary, ["new", "My bug", "--id", "FB-100"], { cwd: root });
      edit("case.md", "# member_only", "member_only");
      await serve("0");
    });
    after(() => {
      server.kill();
      return browser.close();
    });

    test("a slip shows with its file, its line and its message", async () => {
      const page = await visit(url.href);
      edit("fixed.py", "year % 400", "yaer % 400");
      for (const words of ["my-bug/fixed.py:2", "name 'yaer' is not defined", "or yaer % 400 == 0)"]) await shows(page, words);
      edit("fixed.py", "yaer", "year");
      edit("fixtures.py", /False(?![^]*False)/, "'no'");
      await shows(page, "FB-104: stage fixed");
      assert.match(await page.evaluate("document.querySelector('[role=alert]').innerText"), /fixtures\.py:\d+:\d+: FB-104[^]*, 'no'\)/);
      edit("fixtures.py", "'no'", "False");
      await shows(page, "A build would warn");
      await page.close();
    });

    test("each tab keeps its own view through saves and links", async () => {
      const [member, visitor] = [await visit(url.href), await visit(`${url.href}?view=public`)];
      edit("case.md", "My bug", "My other bug");
      for (const [page, words] of [[visitor, "in the member archive"], [member, "The verified repair"]]) {
        await page.bringToFront();
        await shows(page, "My other bug");
        await shows(page, words);
        await page.click("[title=FB-102]");
        await shows(page, "case 03");
        await shows(page, words);
        await page.close();
      }
    });

    test("a tab follows its mechanism to a new ID and a new base URL", async () => {
      const page = await visit(url.href.replace("fb-100", "fb-101"));
      edit("case.md", "FB-100", "FA-90001");
      await shows(page, "duplicate ID");
      edit("case.md", "FA-90001", "FC-700");
      await shows(page, "FC-701");
      for (const folder of ["deep/down/", ""]) {
        writeFileSync(join(root, "casebook.toml"), `title = "Under /${folder}."\nbase_url = "https://example.org/${folder}"`);
        await shows(page, `Under /${folder}.`);
        assert.equal(await page.evaluate("location.pathname"), `/${folder}cases/fc-/fc-701.html`);
      }
      await page.close();
    });

    test("a stopped server leaves a sign, until it runs again", async () => {
      const page = await visit(url.origin);
      server.kill();
      await shows(page, "The preview has stopped");
      writeFileSync(join(root, "casebook.toml"), 'title = "Back again"');
      await serve(url.port);
      await shows(page, "Back again");
    });
  });
}
