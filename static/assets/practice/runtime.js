// Downloads Pyodide from the site itself, and keeps it in the browser.

import { download as downloadFile } from "../download.js";
import { ReaderError } from "./dom.js";

/**
 * @typedef {object} Manifest `render/practice/mod.rs` writes it
 * @property {{ name: string, path: string, size: number }[]} files
 * @property {string} worker
 * @property {Record<string, string>} scripts
 * @property {Record<string, string>} environment
 * @property {{ seconds: number, memory_mb: number, output_mb: number }} limits
 *
 * @typedef {Omit<Manifest, "files"> & { files: Record<string, ArrayBuffer> }} Runtime
 */

/** A download is given up after this many milliseconds without a byte. */
const PATIENCE = 30_000;
/** A failed download may have left a wrong file in the browser's own cache. */
let hasFailed = false;

/**
 * Some browsers offer no store, and none does on plain HTTP.
 * @param {URL} root
 */
async function openStore(root) {
  try {
    return await caches.open(`casebook-runtime:${root.pathname}`);
  } catch {
    return null;
  }
}

/**
 * @param {URL} root
 * @param {string} manifestPath
 * @param {(done: number, total: number) => void} onProgress
 * @param {AbortSignal} stop
 * @returns {Promise<Runtime>}
 */
export async function download(root, manifestPath, onProgress, stop) {
  const store = await openStore(root);
  const abandon = new AbortController();
  stop.addEventListener("abort", () => abandon.abort());
  let [done, total] = [0, 0];

  const onBytes = (/** @type {number} */ bytes) => total && onProgress((done += bytes), total);

  /**
   * @param {string} path
   * @param {(file: Blob) => unknown} isWhole a host may answer with its home page
   */
  const get = async (path, isWhole) => {
    const address = new URL(path, root);
    const kept = await (await store?.match(address))?.blob();
    if (kept) {
      done += total && kept.size;
      return kept;
    }
    const cache = hasFailed ? "reload" : "force-cache";
    const { response, content: file } = await downloadFile(address, { signal: abandon.signal, cache, patience: PATIENCE, onBytes });
    if (!response.ok || !(await isWhole(file))) throw new Error(`${path} is not whole`);
    // A full store costs only another download.
    await store?.put(address, new Response(file)).catch(() => {});
    return file;
  };

  try {
    const parse = async (/** @type {Blob} */ file) => JSON.parse(await file.text());
    /** @type {Manifest} */
    const manifest = await parse(await get(manifestPath, parse));
    total = manifest.files.reduce((sum, file) => sum + file.size, 0);
    const files = manifest.files.map(async ({ name, path, size }) => {
      const file = await get(path, (whole) => whole.size === size);
      return [name, await file.arrayBuffer()];
    });
    const runtime = { ...manifest, files: Object.fromEntries(await Promise.all(files)) };
    const current = [manifestPath, ...manifest.files.map((file) => file.path)].map((path) => new URL(path, root).href);
    for (const old of (await store?.keys()) ?? []) {
      if (!current.includes(old.url)) store?.delete(old);
    }
    return runtime;
  } catch {
    hasFailed ||= !stop.aborted;
    abandon.abort();
    throw new ReaderError("Python could not be downloaded. Check your connection, and try again. If that fails too, reload this page.");
  }
}
