import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { after } from "node:test";
import { chromium } from "playwright-core";
import { binary, findProgram, serveFolder } from "./site.js";

export { binary, mechanism, repository, sampleSite, siteWith } from "./site.js";

const browser = await chromium.launch({
  executablePath: process.env.CHROMIUM ?? findProgram("chromium"),
  args: ["--disable-background-networking", "--disable-component-update", "--disable-sync"],
});
after(() => browser.close());

/** Builds a site and serves it. Returns its base URL. */
export async function host(root, { python = "off" } = {}) {
  const { base } = await serveFolder(join(root, "public"));
  execFileSync(binary, ["build", "--root", root, "--python", python, "--base-url", base]);
  return base;
}

/** A page that collects its console errors, and its requests to other hosts, in `page.errors`. */
export async function open(url, options = {}) {
  const page = await browser.newPage(options);
  page.errors = [];
  page.on("console", (message) => message.type() === "error" && page.errors.push(message.text()));
  page.on("pageerror", (error) => page.errors.push(error.message));
  page.on("request", (request) => new URL(request.url()).host !== new URL(url).host && page.errors.push(request.url()));
  await page.goto(url);
  return page;
}
