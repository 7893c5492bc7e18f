// What visitors and members are told, in each state that a sign-in can be in.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, afterEach, before, describe, test } from "node:test";
import puppeteer from "puppeteer-core";
import { slotPath } from "../../static/assets/members/seal.js";
import { launchOptions, says, texts } from "./browsers.js";
import { binary, repository, sampleSite, serveFolder } from "./site.js";

const GATED = "cases/fa-90/fa-90031.html";
/** Its sources are long, since the second release pasted the checks into them. */
const LONG = "cases/fa-90/fa-90051.html";

const root = sampleSite();
cpSync(join(repository, "tests/released-format-2"), join(root, "content/cases"), { recursive: true });
const caseFile = join(root, "content/cases/half-cent/case.md");
writeFileSync(caseFile, readFileSync(caseFile, "utf8").replace("\ntitle", "\nmember_only = true\ntitle"));
const server = await serveFolder(join(root, "public"));
const settings = `base_url = "${server.base}"\ninvitation_url = "/about.html"\nsign_in_url = "https://members.example.org/{path}"`;
writeFileSync(join(root, "casebook.toml"), settings);
const casebook = (...words) => execFileSync(binary, words, { cwd: root, encoding: "utf8", stdio: "pipe" }).trim();
const build = () => casebook("build", "--python", "off", "--no-search");
const [link, removedLink] = ["staying", "removed"].map((name) => casebook("members", "add", name));
const invitationOf = (address) => address.split("=")[1];
build();
const oldSlot = readFileSync(join(root, "public", await slotPath(invitationOf(link))));
casebook("members", "remove", "removed");
build();

for (const [name, options] of Object.entries(launchOptions())) {
  describe(name, () => {
    let browser;
    before(async () => (browser = await puppeteer.launch(options)));
    after(() => browser.close());
    afterEach(() => Object.assign(server, { intercept: null, slow: null, failing: null }));

    /** A browser of its own, which holds the invitation in `held`. */
    async function visit(path, held, prepare) {
      const page = await (await browser.createBrowserContext()).newPage();
      page.setDefaultTimeout(30_000);
      if (held) {
        await page.goto(`${server.base}about.html`);
        await page.evaluate((invitation) => localStorage.setItem("casebook-invitation:/sub/path/", invitation), invitationOf(held));
      }
      if (prepare) await page.evaluateOnNewDocument(prepare);
      await page.goto(server.base + path);
      return page;
    }
    const shown = (page) => page.evaluate(() => document.body.innerText);
    const top = (page, selector) => page.$eval(selector, (element) => element.getBoundingClientRect().top);
    async function failure(page) {
      await page.waitForSelector(".member-failure");
      assert.ok((await top(page, ".member-failure")) < 200);
      return (await texts(page, "#member-session .tag, .member-failure")).join(" / ");
    }

    test("a visitor learns at once that the repair is for members, where to ask, and both ways in", async () => {
      const page = await visit(GATED);
      assert.match((await texts(page, ".crumbs"))[0], /Open access The repair is for members$/);
      const links = (selector) => page.$$eval(selector, (all) => all.map((link) => [link.textContent, link.href.split("?")[0]]));
      const [signIn, memberSite] = [`${server.base}sealed/sign-in.html`, `https://members.example.org/${GATED}`];
      assert.deepEqual(await links(".sign-ins a"), [["Sign in with an invitation", signIn], ["Sign in to the member site", memberSite]]);
      assert.deepEqual((await links(".member-only a")).map(([, address]) => address), [`${server.base}about.html`, signIn, memberSite]);
      await page.goto(`${server.base}index.html`);
      assert.match(await shown(page), /Access is by invitation\. Ask for one/);
    });

    test("a member is not told to ask, and a download clicked early is the members' one", async () => {
      const home = await visit("index.html", link);
      await says(home, "You are signed in");
      assert.doesNotMatch(await shown(home), /by invitation|Sign in/);

      server.slow = /\.bin$/;
      server.requests.length = 0;
      const page = await visit(GATED, link, () => addEventListener("click", (event) => {
        if (!event.target.href?.startsWith("blob:")) return;
        window.downloaded = event.target.download;
        event.preventDefault();
      }));
      await page.click("[href$='.json']");
      assert.doesNotMatch(await shown(page), /by invitation/);
      server.slow = null;
      await page.waitForFunction(() => window.downloaded === "fa-90031.json");
      assert.ok(!server.requests.some((path) => path.endsWith(".json")));
    });

    test("after a failure the downloads say that they are public", async () => {
      server.failing = /\.bin$/;
      const page = await visit(`${GATED}#fixed`, link);
      assert.match(await failure(page), /^Sign-in failed \/ A download failed.*This is the public page/);
      assert.deepEqual(await texts(page, "[data-public]"), ["Download source bundle (public version)", "JSON (public version)"]);
    });

    test("a revoked link is told from a host's refusal, on any page", async () => {
      const isMissing = (path) => path.endsWith("absent.bin") || path.startsWith("sealed/slots/");
      const refuse = (response) => response.writeHead(403).end();
      const sendPage = (response) => response.writeHead(200, { "Content-Type": "text/html" }).end("<p>Home");
      for (const [held, path, isAnswered, answer, expected] of [
        [removedLink, "index.html", () => false, refuse, /^Invitation revoked \/ .*has been revoked/],
        [removedLink, GATED, isMissing, refuse, /^Invitation revoked/],
        [removedLink, GATED, isMissing, sendPage, /^Invitation revoked/],
        [link, GATED, (path) => path.endsWith(".bin"), refuse, /^Sign-in failed \/ The site's host answers with status 403/],
        [link, GATED, (path) => path.startsWith("sealed/slots/"), refuse, /answers with status 403/],
        [link, GATED, (path) => path.endsWith(".bin"), sendPage, /answers with a web page/],
      ]) {
        server.intercept = (path, response) => isAnswered(path) && answer(response);
        assert.match(await failure(await visit(path, held)), expected);
      }
    });

    test("if the members' code hangs, the page says so and works as a visitor's until it arrives", async () => {
      const page = await visit("about.html", link);
      await page.setCacheEnabled(false);
      server.slow = /members\/session/;
      await page.goto(server.base + GATED, { waitUntil: "domcontentloaded" });
      assert.match(await failure(page), /A download failed/);
      assert.equal((await texts(page, "[data-public]")).length, 2);
      await says(page, "Sign in with your invitation");
      server.slow = null;
      await says(page, "Signed in");
      assert.deepEqual(await texts(page, ".member-failure, [data-public]"), []);
    });

    test("a hang, an old slot in a cache and an old browser are each named", async () => {
      server.intercept = (path, response, request) => path.startsWith("sealed/slots/") && !request.url.includes("?") && response.end(oldSlot);
      await (await visit(GATED, link)).waitForSelector("[data-stage=fixed]");
      server.intercept = (path, response) => path.startsWith("sealed/slots/") && response.end(oldSlot);
      assert.match(await failure(await visit(GATED, link)), /old copy of your key/);
      server.intercept = (path) => path.startsWith("sealed/slots/");
      assert.match(await failure(await visit(GATED, link)), /sent nothing for ten seconds/);
      server.intercept = null;
      assert.match(await failure(await visit(GATED, link, () => delete window.DecompressionStream)), /browser is too old/);
    });

    test("signing in keeps the linked line, which unfolds, and a reload keeps the place", async () => {
      const page = await visit(`${LONG}#fixed-L40`);
      await page.click(".sign-ins a");
      await says(page, "Keep your link");
      await page.waitForSelector("#sign-in input:focus");
      await page.$eval("#sign-in input", (box, text) => (box.value = text), `${link}\n\nBest regards`);
      await page.keyboard.press("Enter");
      await page.waitForSelector("#fixed-L40:target");
      const line = await top(page, "#fixed-L40");
      assert.ok(line > 0 && line < 600 && (await page.$eval("#fixed .fold", (fold) => fold.offsetHeight)) > 1000, `${line}`);

      const place = await page.evaluate(() => (scrollBy(0, 900), scrollY));
      await page.reload();
      await page.waitForFunction((place) => document.querySelector("#fixed-L40:target") && Math.abs(scrollY - place) < 2, {}, place);
    });

    test("a sign-in page in another tab goes on by itself", async () => {
      const waiting = await visit(`sealed/sign-in.html?next=${GATED}`);
      const other = await waiting.browserContext().newPage();
      await other.goto(link);
      await says(other, "You are signed in");
      await waiting.bringToFront();
      await waiting.waitForSelector("[data-stage=fixed]");
    });
  });
}
