import { cpSync, existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { delimiter, dirname, extname, join } from "node:path";

export const repository = join(import.meta.dirname, "../..");
export const binary = process.env.CASEBOOK ?? join(repository, "target/debug/casebook");
const policy = readFileSync(join(repository, "src/publish/csp.txt"), "utf8").trim();
const TYPES = { ".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml" };
const SUB_PATH = "/sub/path/";

export function findProgram(name) {
  return process.env.PATH.split(delimiter).map((folder) => join(folder, name)).find(existsSync);
}

/** A scratch folder with these files, by their paths. */
export function siteWith(files) {
  const root = mkdtempSync(join(tmpdir(), "casebook-browser-"));
  process.on("exit", () => rmSync(root, { recursive: true }));
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), text);
  }
  return root;
}

/** A copy of the repository's content, in a scratch folder. */
export function sampleSite() {
  const root = siteWith({});
  cpSync(join(repository, "content"), join(root, "content"), { recursive: true });
  return root;
}

/** The files of an authored mechanism, for `siteWith`. A stage is the body of `solve(x)`. */
export function mechanism(name, id, { fields = {}, notes = "", fixtures, ...stages }) {
  const all = { id, title: name, category: "Examples", contract: "As the fixtures show.", root_cause: "One line is wrong.", ...fields };
  const frontMatter = Object.entries(all).map(([key, value]) => `${key} = ${JSON.stringify(value)}\n`).join("");
  const files = { "case.md": `+++\n${frontMatter}+++\n${notes}`, "fixtures.py": `fixtures = ${fixtures}\n` };
  for (const [stage, body] of Object.entries(stages)) files[`${stage}.py`] = `def solve(x):\n${body.replace(/^/gm, "    ")}\n`;
  return Object.fromEntries(Object.entries(files).map(([file, text]) => [`content/cases/${name}/${file}`, text]));
}

/** The lines of `casebook.toml` that turn practice on. */
export const PRACTICE = `[practice]\nruntime = ${JSON.stringify(join(repository, "node_modules/pyodide"))}\n`;

/**
 * Serves a folder under a sub-path and, unless `headers` is replaced, the strict policy. Paths that
 * match `failing` get a 503, and those that match `slow` wait. The next one that matches `hangsOnce`
 * gets no answer, and `intercept` may answer any itself, if it returns a true value.
 */
export async function serveFolder(folder) {
  const served = { requests: [], failing: null, slow: null, hangsOnce: null, intercept: null, headers: { "Content-Security-Policy": policy } };
  const server = createServer(async (request, response) => {
    const name = new URL(request.url, served.base).pathname.replace(SUB_PATH, "");
    served.requests.push(name);
    if (served.failing?.test(name)) return response.writeHead(503).end();
    if (served.hangsOnce?.test(name)) return (served.hangsOnce = null);
    if (served.intercept?.(name, response, request)) return;
    while (served.slow?.test(name)) await new Promise((resolve) => setTimeout(resolve, 50));
    const found = request.url.startsWith(SUB_PATH) && existsSync(join(folder, name));
    const file = join(folder, found ? name : "404.html");
    const type = TYPES[extname(file)] ?? "application/octet-stream";
    response.writeHead(found ? 200 : 404, { "Content-Type": type, ...served.headers });
    response.end(readFileSync(file));
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve).unref());
  served.base = `http://127.0.0.1:${server.address().port}${SUB_PATH}`;
  return served;
}
