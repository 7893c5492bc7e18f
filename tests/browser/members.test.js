// A member's side of sealing, against a plain file server.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, readFileSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, before, describe, test } from "node:test";
import puppeteer from "puppeteer-core";
import { openSlot, slotPath, unseal } from "../../static/assets/members/seal.js";
import { INSECURE_HOST, launchOptions, says } from "./browsers.js";
import { binary, sampleSite, serveFolder } from "./site.js";

const GATED = "cases/fa-90/fa-90031.html";

for (const [name, options] of Object.entries(launchOptions())) {
  describe(name, () => {
    const root = sampleSite();
    const www = (path) => join(root, "www", path);
    const casebook = (...words) => execFileSync(binary, words, { cwd: root, encoding: "utf8", stdio: "pipe" }).trim();
    const publish = () => casebook("publish", "www", "--python", "off", "--no-search", "--allow-opening");
    let browser, server, links;

    before(async () => {
      browser = await puppeteer.launch(options);
      server = await serveFolder(www(""));
      writeFileSync(join(root, "casebook.toml"), `base_url = "${server.base}"`);
      links = ["first", "second"].map((member) => casebook("members", "add", member));
      publish();
    });
    after(() => browser.close());

    /** A browser of its own, which has opened `url`. */
    async function visit(url, context) {
      const page = await (context ?? (await browser.createBrowserContext())).newPage();
      page.setDefaultTimeout(20_000);
      await page.goto(new URL(url, server.base).href);
      return page;
    }
    const has = (page, selector) => page.evaluate((wanted) => document.querySelector(wanted) !== null, selector);
    const sealedPath = () => /data-sealed="([^"]+)"/.exec(readFileSync(www(GATED), "utf8"))[1];
    async function signedIn(link) {
      const page = await visit(link);
      await says(page, "You are signed in");
      return page;
    }
    async function reads(page) {
      await page.goto(server.base + GATED);
      await page.waitForSelector("[data-stage=fixed]");
    }

    test("a visitor downloads one small script, and is offered a way in", async () => {
      server.requests.length = 0;
      const page = await visit(GATED);
      await says(page, "Sign in with your invitation");
      const extra = server.requests.filter((path) => /members|sealed/.test(path));
      assert.equal(extra.length, 1);
      assert.ok(readFileSync(www(extra[0])).length < 5000);
    });

    test("a link signs in once, and a gated page is then the member edition's", async () => {
      const page = await signedIn(links[0]);
      assert.equal(await page.evaluate(() => location.hash), "");
      await reads(page);
      casebook("build", "--edition", "member", "--python", "off", "--no-search");
      const member = (extension) => readFileSync(join(root, "members", GATED.replace("html", extension)));
      const [shown, expected] = await page.evaluate((html) => {
        const main = document.querySelector("main").cloneNode(true);
        main.querySelectorAll(".copy").forEach((button) => button.remove());
        const words = (element) => element.textContent.replace(/\s+/g, " ");
        return [words(main), words(new DOMParser().parseFromString(html, "text/html").querySelector("main"))];
      }, member("html").toString());
      assert.equal(shown, expected);
      assert.ok((await has(page, "[data-stage=fixed] .copy")) && !(await has(page, "[data-member-only]")));

      // The policy lets no script fetch a blob, so they are caught as they are made.
      await page.evaluateOnNewDocument(() => {
        const make = URL.createObjectURL;
        window.blobs = [];
        URL.createObjectURL = (blob) => window.blobs.push(blob) && make(blob);
      });
      await reads(page);
      const names = await page.$$eval("a[href^='blob:']", (anchors) => anchors.map((anchor) => anchor.download));
      assert.deepEqual(names, ["fa-90031.zip", "fa-90031.json"]);
      const [zip, json] = await page.evaluate(() => Promise.all(window.blobs.map(async (blob) => [...(await blob.bytes())])));
      assert.deepEqual(Buffer.from(json), member("json"));
      writeFileSync(join(root, "sealed.zip"), Buffer.from(zip));
      writeFileSync(join(root, "member.zip"), member("zip"));
      const list = "import sys, zipfile; z = zipfile.ZipFile(sys.argv[1]); print([(n, z.read(n)) for n in z.namelist()])";
      const [ours, theirs] = ["sealed.zip", "member.zip"].map((file) => execFileSync("python3", ["-c", list, join(root, file)]));
      assert.deepEqual(ours, theirs);
    });

    test("an image in withheld notes is sealed, and drawn for a member", async () => {
      const folder = join(root, "content/cases/nearest-rank");
      const marker = 'member_only = { stages = ["fixed"], fields = ["notes_markdown"] }';
      const text = readFileSync(join(folder, "case.md"), "utf8").replace("member_only = true", marker);
      writeFileSync(join(folder, "case.md"), `${text}\n![A plot](<a plot.svg>)`);
      const page = await signedIn(links[0]);
      for (const width of [40, 50]) {
        writeFileSync(join(folder, "a plot.svg"), `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="9"/>`);
        publish();
        await page.goto(server.base + GATED.replace("31", "33"));
        await page.waitForFunction((width) => document.querySelector(".prose img")?.naturalWidth === width, {}, width);
      }
      assert.ok(!existsSync(www(GATED.replace("html", "images"))));
    });

    test("on a phone and by keyboard, a pasted link comes back to the repair", async () => {
      const page = await visit(GATED);
      await page.setViewport({ width: 360, height: 640 });
      await page.focus("[data-member-only] a");
      await page.keyboard.press("Enter");
      await page.waitForSelector("#sign-in input:focus");
      for (const [link, answer] of [[links[0].slice(0, -1), "not a whole invitation"], [links[0].replace(/.{8}$/, "00000000"), "wrong, or has been revoked"], [links[0]]]) {
        await page.$eval("#sign-in input", (box, text) => (box.value = text), link);
        await page.keyboard.press("Enter");
        if (answer) await says(page, answer);
      }
      await page.waitForSelector("[data-stage=fixed]:focus");
      assert.ok(await page.evaluate(() => scrollY > 0 && document.documentElement.scrollWidth <= innerWidth));
    });

    test("signing in and out holds in every tab", async () => {
      const waiting = await visit(GATED);
      const other = await visit(links[0], waiting.browserContext());
      await says(other, "You are signed in");
      await waiting.bringToFront();
      await waiting.waitForSelector("[data-stage=fixed]");
      await other.bringToFront();
      await other.click(".sign-out");
      await waiting.bringToFront();
      await says(waiting, "Sign in with your invitation");
      assert.ok(!(await has(waiting, "[data-stage=fixed], #member-session")));
    });

    test("a swapped, cut or altered file fails closed, and a failed download says so", async () => {
      const page = await signedIn(links[0]);
      const [path, whole] = [www(sealedPath()), readFileSync(www(sealedPath()))];
      const others = readdirSync(www("sealed"), { recursive: true }).filter((file) => /^.\/.*bin$/.test(file));
      const swapped = others.map((file) => readFileSync(www(`sealed/${file}`))).find((bytes) => !bytes.equals(whole));
      for (const damaged of [swapped, whole.subarray(0, 4096), whole.map((byte, at) => (at === 99 ? byte ^ 1 : byte))]) {
        writeFileSync(path, damaged);
        await page.goto(server.base + GATED);
        await says(page, "damaged");
        assert.ok(!(await has(page, "[data-stage=fixed]")));
      }
      writeFileSync(path, whole);
      server.failing = /\.bin$/;
      await page.goto(server.base + GATED);
      await says(page, "A download failed");
      server.failing = null;
      await page.click("#member-status button");
      await page.waitForSelector("[data-stage=fixed]");
    });

    test("a link works on a case's own page, and can be tried again after a failed download", async () => {
      server.failing = /\.bin$/;
      const page = await visit(GATED + new URL(links[0]).hash);
      await says(page, "A download failed");
      server.failing = null;
      await page.click("#sign-in button");
      await page.waitForSelector("[data-stage=fixed]");
    });

    test("a page that is not on HTTPS says so, and still drops the secret", async () => {
      const page = await visit(links[0].replace("127.0.0.1", INSECURE_HOST));
      await says(page, "not on HTTPS");
      assert.equal(await page.evaluate(() => location.hash), "");
    });

    test("a removed member opens nothing in the new site, while the other reads on", async () => {
      const [removed, staying] = [await signedIn(links[0]), await signedIn(links[1])];
      await reads(removed);
      const invitation = await removed.evaluate(() => Object.values(localStorage).join());
      const oldKey = await openSlot(invitation, readFileSync(www(await slotPath(invitation))));
      const oldSealed = readFileSync(www(sealedPath()));
      casebook("members", "remove", "first");
      publish();

      assert.ok(!existsSync(www(await slotPath(invitation))));
      for (const file of readdirSync(www("sealed"), { recursive: true }).filter((path) => path.endsWith(".bin"))) {
        const bytes = readFileSync(www(`sealed/${file}`));
        assert.equal(await unseal(oldKey, `sealed/${file}`, bytes), "other epoch");
        assert.equal(await openSlot(invitation, bytes), null);
      }
      await removed.goto(server.base + GATED);
      await says(removed, "has been revoked");
      assert.ok(!(await has(removed, "[data-stage=fixed]")));
      await says(await visit(links[0]), "has been revoked");

      // As in the middle of that publish: the slot is new, and the sealed file is not yet.
      const newSealed = readFileSync(www(sealedPath()));
      writeFileSync(www(sealedPath()), oldSealed);
      server.requests.length = 0;
      await staying.goto(server.base + GATED);
      while (server.requests.filter((path) => path === sealedPath()).length < 2) await new Promise(setImmediate);
      writeFileSync(www(sealedPath()), newSealed);
      await staying.waitForSelector("[data-stage=fixed]");
    });

    test("a page that the site has moved on from reloads by itself", async () => {
      const page = await signedIn(links[1]);
      server.failing = /\.bin$/;
      await page.goto(server.base + GATED);
      await says(page, "A download failed");
      server.failing = null;
      const file = join(root, "content/cases/nearest-rank/case.md");
      writeFileSync(file, readFileSync(file, "utf8").replace("member_only", 'family = "renamed"\nmember_only'));
      publish();
      await page.click("#member-status button");
      await page.waitForSelector("[data-stage=fixed]");

      rmSync(www(sealedPath()));
      await page.goto(server.base + GATED);
      await says(page, "sealed file is missing");
    });
  });
}
