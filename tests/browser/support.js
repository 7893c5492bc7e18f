import { execFileSync } from "node:child_process";
import { cpSync, existsSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { delimiter, extname, join } from "node:path";
import { after } from "node:test";
import { chromium } from "playwright-core";

export const repository = join(import.meta.dirname, "../..");
export const binary = process.env.CASEBOOK ?? join(repository, "target/debug/casebook");
const policy = readFileSync(join(repository, "src/publish/csp.txt"), "utf8").trim();
const TYPES = { ".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml" };

const onPath = process.env.PATH.split(delimiter).map((folder) => join(folder, "chromium"));
const browser = await chromium.launch({
  executablePath: process.env.CHROMIUM ?? onPath.find(existsSync),
  args: ["--disable-background-networking", "--disable-component-update", "--disable-sync"],
});
after(() => browser.close());

/** A copy of the repository's content, in a scratch folder. */
export function sampleSite() {
  const root = mkdtempSync(join(tmpdir(), "casebook-browser-"));
  process.on("exit", () => rmSync(root, { recursive: true }));
  cpSync(join(repository, "content"), join(root, "content"), { recursive: true });
  return root;
}

/** Builds a site and serves it under a sub-path and the strict policy. Returns its base URL. */
export async function host(root) {
  const server = createServer((request, response) => {
    const path = join(root, "public", new URL(request.url, base).pathname.replace(/^\/sub\/path\//, "/"));
    const found = request.url.startsWith("/sub/path/") && existsSync(path);
    const file = found ? path : join(root, "public/404.html");
    const type = TYPES[extname(file)] ?? "application/octet-stream";
    response.writeHead(found ? 200 : 404, { "Content-Type": type, "Content-Security-Policy": policy });
    response.end(readFileSync(file));
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve).unref());
  const base = `http://127.0.0.1:${server.address().port}/sub/path/`;
  execFileSync(binary, ["build", "--root", root, "--python", "off", "--base-url", base]);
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
