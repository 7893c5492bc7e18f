import { cpSync, existsSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { delimiter, extname, join } from "node:path";

export const repository = join(import.meta.dirname, "../..");
export const binary = process.env.CASEBOOK ?? join(repository, "target/debug/casebook");
const policy = readFileSync(join(repository, "src/publish/csp.txt"), "utf8").trim();
const TYPES = { ".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml" };
const SUB_PATH = "/sub/path/";

export function findProgram(name) {
  return process.env.PATH.split(delimiter).map((folder) => join(folder, name)).find(existsSync);
}

/** A copy of the repository's content, in a scratch folder. */
export function sampleSite() {
  const root = mkdtempSync(join(tmpdir(), "casebook-browser-"));
  process.on("exit", () => rmSync(root, { recursive: true }));
  cpSync(join(repository, "content"), join(root, "content"), { recursive: true });
  return root;
}

/** The lines of `casebook.toml` that turn practice on. */
export const PRACTICE = `[practice]\nruntime = ${JSON.stringify(join(repository, "node_modules/pyodide"))}\n`;

/**
 * Serves a folder under a sub-path and, unless `headers` is replaced, the strict policy. Paths that
 * match `failing` get a 503, and those that match `slow` wait.
 */
export async function serveFolder(folder) {
  const served = { requests: [], failing: null, slow: null, headers: { "Content-Security-Policy": policy } };
  const server = createServer(async (request, response) => {
    const name = new URL(request.url, served.base).pathname.replace(SUB_PATH, "");
    served.requests.push(name);
    if (served.failing?.test(name)) return response.writeHead(503).end();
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
