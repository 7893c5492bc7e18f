// Downloads that end. A browser's own `fetch` waits for minutes on a connection that has gone silent.

/** How many milliseconds a download may go without a byte, unless its caller says otherwise. */
const PATIENCE = 10_000;

/** The error of a download that was given up. */
export class TimedOut extends Error {}

// Search replaces the global one with a function that calls this module.
const plainFetch = globalThis.fetch;

/**
 * The restart function of each running timer. Downloads queue behind each other, so a byte of any
 * one gives all of them more time.
 * @type {Set<() => void>}
 */
const timers = new Set();

/**
 * Waits for `work`, and throws `TimedOut` if nothing at all arrives for too long.
 * @template T
 * @param {Promise<T>} work
 * @param {number} [patience]
 * @returns {Promise<T>}
 */
export function inTime(work, patience = PATIENCE) {
  return new Promise((resolve, reject) => {
    let timer = 0;
    const restart = () => {
      clearTimeout(timer);
      timer = setTimeout(() => reject(new TimedOut()), patience);
    };
    timers.add(restart);
    restart();
    work.then(resolve, reject).finally(() => {
      timers.delete(restart);
      clearTimeout(timer);
    });
  });
}

/**
 * Fetches a whole file. The response's own body has been read.
 * @param {RequestInfo | URL} address
 * @param {RequestInit & { patience?: number, onBytes?: (count: number) => void }} [options]
 * @returns {Promise<{ response: Response, content: Blob }>}
 */
export function download(address, { patience, onBytes, signal, ...options } = {}) {
  const abandon = new AbortController();
  signal?.addEventListener("abort", () => abandon.abort());
  const read = async () => {
    signal?.throwIfAborted();
    const response = await plainFetch(address, { ...options, signal: abandon.signal });
    const reader = response.body?.getReader();
    const chunks = [];
    for (let next = await reader?.read(); next && !next.done; next = await reader?.read()) {
      chunks.push(next.value);
      timers.forEach((restart) => restart());
      onBytes?.(next.value.length);
    }
    return { response, content: new Blob(chunks) };
  };
  return inTime(read(), patience).finally(() => abandon.abort());
}

/**
 * Tells whether a host has answered with a page, as some do for any file that they lack.
 * @param {Response} response
 * @returns {boolean}
 */
export function isPage(response) {
  return response.headers.get("Content-Type")?.includes("html") ?? false;
}
