// What a reader does on the practice page.

export const practiceUrl = (base, id) => `${base}practice/index.html?id=${id}`;

export async function openPractice(page, base, id) {
  await page.goto(practiceUrl(base, id));
  await page.waitForSelector("#exercise:not([hidden])");
}

export function write(page, source) {
  return page.$eval("#code", (area, text) => Object.assign(area, { value: text }).dispatchEvent(new Event("input")), source);
}

/** Does what starts a job, and returns the text that the job leaves in `place`. */
export async function outcomeOf(page, place, start) {
  await page.evaluate((where) => document.querySelector(where)?.replaceChildren(), place);
  await start();
  await page.waitForFunction((where) => document.querySelector(`${where} > :not(.running)`), { polling: 20 }, place);
  return page.$eval(place, (found) => found.innerText);
}

/** Runs the source, or else what the editor holds. */
export async function run(page, source) {
  if (source !== undefined) await write(page, source);
  const text = await outcomeOf(page, "#verdict", () => page.$eval("#run", (button) => button.click()));
  return { text, verdict: await page.$eval("#verdict > *", (panel) => panel.dataset.verdict) };
}
