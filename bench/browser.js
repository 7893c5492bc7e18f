// The browser that the benchmarks drive.

import { readFile } from "node:fs/promises";
import { extname, join } from "node:path";
import { chromium } from "playwright-core";

/** @type {Record<string, string>} */
const TYPES = { ".html": "text/html", ".js": "text/javascript", ".css": "text/css" };

/** @returns {Promise<import("playwright-core").Browser>} */
export function launch() {
  return chromium.launch({
    executablePath: process.env.CHROMIUM ?? "/usr/bin/chromium",
    args: ["--disable-background-networking", "--disable-component-update"],
  });
}

/**
 * Answers every request of a page from a built site.
 * @param {import("playwright-core").Page} page
 * @param {string} folder
 * @returns {Promise<{ bytes: number }>} a running total of what has been sent
 */
export async function serve(page, folder) {
  const sent = { bytes: 0 };
  await page.route("**", async (route) => {
    const path = new URL(route.request().url()).pathname;
    const body = await readFile(join(folder, path));
    sent.bytes += body.length;
    await route.fulfill({ body, contentType: TYPES[extname(path)] });
  });
  return sent;
}
