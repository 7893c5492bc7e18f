// Puppeteer drives the tests that run in both browsers, since Playwright cannot drive a
// distribution's own Firefox.
import { findProgram } from "./site.js";

export const INSECURE_HOST = "archive.test";

export function launchOptions({ backForwardCache = true } = {}) {
  const args = ["--no-sandbox", "--disable-component-update", `--host-resolver-rules=MAP ${INSECURE_HOST} 127.0.0.1`];
  return {
    Chromium: {
      executablePath: process.env.CHROMIUM ?? findProgram("chromium"),
      args: backForwardCache ? args : [...args, "--disable-back-forward-cache"],
    },
    Firefox: {
      browser: "firefox",
      executablePath: process.env.FIREFOX ?? findProgram("firefox-esr"),
      extraPrefsFirefox: {
        "network.dns.localDomains": INSECURE_HOST,
        "browser.sessionhistory.max_total_viewers": backForwardCache ? 4 : 0,
      },
    },
  };
}

export function says(page, words) {
  return page.waitForFunction((text) => document.body?.innerText.includes(text), { polling: 50 }, words);
}

export function texts(page, selector) {
  return page.$$eval(selector, (all) => all.map((element) => element.textContent));
}
