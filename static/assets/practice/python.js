// Runs requests in Python, apart from the page and within the site's limits.
//
// The worker comes from a `data:` URL, so it has no origin, and none of the site's storage. It is
// started from an empty frame, whose policy it inherits, so it has no network on any host.

import { ReaderError, element } from "./dom.js";
import { download } from "./runtime.js";

/**
 * @typedef {"time" | "memory" | "output" | "crash"} Limit
 *
 * @typedef {object} Outcome
 * @property {any[]} reports
 * @property {string} loadingOutput what was printed before the first step
 * @property {Map<number, string>} outputs what each step printed
 * @property {number | null} step the last one that began
 * @property {Limit | null} limit the one that ended the request
 * @property {boolean} isReusable whether the interpreter can serve another
 *
 * @typedef {object} Job what one press of a button sets off
 * @property {AbortSignal} signal
 * @property {(text: string, fraction?: number) => void} say shows what is going on
 */

const POLICY = "default-src 'none'; script-src data: 'wasm-unsafe-eval'; worker-src data:";
const MB = 1e6;

/** @type {Record<Limit, string>} */
export const LIMITS = {
  time: "did not finish",
  memory: "ran out of memory",
  output: "printed too much",
  crash: "ended the interpreter",
};

/**
 * Escapes as little as it can, since a browser limits a URL's length.
 * @param {string} source
 * @param {string} name for stack traces, which would otherwise hold the whole URL
 */
function moduleUrl(source, name) {
  const text = `${source}\n//# sourceURL=${name}`;
  return `data:text/javascript,${text.replace(/[%#?\t\r\n]/g, encodeURIComponent)}`;
}

/** @param {import("./runtime.js").Runtime} runtime */
function workerUrl({ files, worker }) {
  const file = (/** @type {string} */ name) => JSON.stringify(moduleUrl(new TextDecoder().decode(files[name]), name));
  const main = [
    `import{loadPyodide}from${file("pyodide.mjs")}`,
    `import createModule from${file("pyodide.asm.mjs")}`,
    `import{listen}from${JSON.stringify(moduleUrl(worker, "worker.js"))}`,
    "listen(loadPyodide, createModule)",
  ];
  return moduleUrl(main.join(";"), "main.js");
}

/** One running interpreter. */
class Sandbox {
  /** @param {import("./runtime.js").Runtime} runtime */
  constructor(runtime) {
    this.frame = document.body.appendChild(element("iframe", { hidden: true, title: "Python" }));
    const inside = /** @type {Window & typeof globalThis} */ (this.frame.contentWindow);
    inside.document.head.append(element("meta", { httpEquiv: "Content-Security-Policy", content: POLICY }));
    this.worker = new inside.Worker(workerUrl(runtime), { type: "module" });
    /** @type {Promise<string | null>} why it did not start, if it did not */
    this.started = new Promise((resolve) => {
      this.worker.onmessage = ({ data }) => resolve(data.kind === "ready" ? null : data.text);
      this.worker.onerror = () =>
        resolve("The browser may be too old, or the host's Content-Security-Policy may lack “worker-src data:”.");
    });
    this.worker.postMessage(runtime);
  }

  end() {
    this.worker.terminate();
    this.frame.remove();
  }
}

export class Python {
  /** @type {import("./runtime.js").Runtime | null} */
  #runtime = null;
  /** @type {Sandbox | null} */
  #sandbox = null;

  /**
   * Downloads nothing until the first request.
   * @param {URL} root
   * @param {string} manifest
   */
  constructor(root, manifest) {
    this.root = root;
    this.manifest = manifest;
  }

  /**
   * Serves a request of `practice.py`. Throws if the job is stopped.
   * @param {object} request
   * @param {Job} job
   * @param {string} activity what to tell the reader meanwhile
   * @returns {Promise<Outcome>}
   */
  async run(request, job, activity) {
    const onProgress = (/** @type {number} */ done, /** @type {number} */ total) =>
      job.say(`Downloading Python, once only: ${(done / MB).toFixed(1)} of ${(total / MB).toFixed(1)} MB`, done / total);
    if (!this.#runtime) job.say("Loading Python…");
    const runtime = (this.#runtime ??= await download(this.root, this.manifest, onProgress, job.signal));
    const sandbox = (this.#sandbox ??= new Sandbox(runtime));
    job.say("Starting Python…");
    const failure = await untilStopped(sandbox.started, job.signal);
    if (failure !== null) {
      sandbox.end();
      this.#sandbox = null;
      throw new ReaderError(`Python could not start. ${failure}`);
    }
    job.say(activity);
    let outcome;
    try {
      outcome = await untilStopped(serve(sandbox.worker, request, runtime.limits.seconds), job.signal);
      return outcome;
    } finally {
      // Python cannot be interrupted without headers that a host may not send.
      if (!outcome?.isReusable) {
        sandbox.end();
        this.#sandbox = new Sandbox(runtime);
      }
    }
  }
}

/**
 * @template T
 * @param {Promise<T>} promise
 * @param {AbortSignal} signal
 * @returns {Promise<T>}
 */
function untilStopped(promise, signal) {
  signal.throwIfAborted();
  return Promise.race([promise, new Promise((_, reject) => signal.addEventListener("abort", reject))]);
}

/**
 * Sends a request, and gives each of its steps the time limit.
 * @param {Worker} worker
 * @param {object} request
 * @param {number} seconds
 * @returns {Promise<Outcome>}
 */
function serve(worker, request, seconds) {
  /** @type {Outcome} */
  const outcome = { reports: [], loadingOutput: "", outputs: new Map(), step: null, limit: null, isReusable: false };
  return new Promise((resolve) => {
    let timer = 0;
    /** @param {Partial<Outcome>} ending */
    const finish = (ending) => {
      clearTimeout(timer);
      worker.onmessage = null;
      resolve({ ...outcome, ...ending });
    };
    const restartClock = () => {
      clearTimeout(timer);
      timer = setTimeout(() => finish({ limit: "time" }), seconds * 1000);
    };
    worker.onerror = (event) => {
      event.preventDefault();
      finish({ limit: "crash" });
    };
    worker.onmessage = ({ data: { kind, text } }) => {
      if (kind === "begin") outcome.step = Number(text);
      if (kind === "begin" || kind === "restart clock") restartClock();
      else if (kind === "report") outcome.reports.push(JSON.parse(text));
      else if (kind === "limit") finish({ limit: text === "memory" ? "memory" : "output" });
      else if (kind === "done") finish({ isReusable: true });
      else if (kind === "done for good") finish({});
      else if (outcome.step === null) outcome.loadingOutput += text;
      else outcome.outputs.set(outcome.step, (outcome.outputs.get(outcome.step) ?? "") + text);
    };
    worker.postMessage(JSON.stringify(request));
  });
}
