// Runs Python for the page, in a worker that has no origin and no network.

const SCRIPTS_FOLDER = "/casebook";
/** How many characters of printed output the page gets from one step. */
const SHOWN_OUTPUT = 10_000;
const MB = 1 << 20;
const WASM_PAGE = 1 << 16;

/**
 * @typedef {object} Setup
 * @property {Record<string, ArrayBuffer>} files Pyodide's, by name
 * @property {Record<string, string>} scripts Casebook's Python, by module name
 * @property {Record<string, string>} environment
 * @property {{ memory_mb: number, output_mb: number }} limits
 */

/** What the current step has printed, in bytes. */
let printed = 0;
let isMuted = false;

/**
 * @param {string} kind
 * @param {string} text
 */
function send(kind, text = "") {
  if (kind === "begin") printed = 0;
  if (!isMuted) postMessage({ kind, text });
}

/** @param {Setup} setup */
function stream({ limits }) {
  const decoder = new TextDecoder();
  /** @param {Uint8Array} bytes */
  const write = (bytes) => {
    const before = printed;
    printed += bytes.length;
    if (before < SHOWN_OUTPUT) {
      const text = decoder.decode(bytes.subarray(0, SHOWN_OUTPUT - before), { stream: true });
      send("output", printed < SHOWN_OUTPUT ? text : `${text}…`);
    }
    if (before <= limits.output_mb * MB && printed > limits.output_mb * MB) send("limit", "output");
    return bytes.length;
  };
  return { write };
}

/** @param {Setup} setup */
function limitMemory({ limits }) {
  const grow = WebAssembly.Memory.prototype.grow;
  WebAssembly.Memory.prototype.grow = function (/** @type {number} */ pages) {
    if (this.buffer.byteLength + pages * WASM_PAGE > limits.memory_mb * MB) throw new RangeError();
    return grow.call(this, pages);
  };
}

/**
 * @param {(options: object) => Promise<any>} loadPyodide
 * @param {unknown} createPyodideModule
 * @param {Setup} setup
 */
async function startPython(loadPyodide, createPyodideModule, setup) {
  // Pyodide fetches its own files, and here there is no network.
  globalThis.fetch = async (address) => {
    const name = String(address).replace(/.*\//, "");
    return new Response(setup.files[name], { headers: { "Content-Type": "application/wasm" } });
  };
  const pyodide = await loadPyodide({
    createPyodideModule,
    indexURL: "https://pyodide.invalid/",
    lockFileContents: new TextDecoder().decode(setup.files["pyodide-lock.json"]),
    env: { ...setup.environment, PYTHONPATH: SCRIPTS_FOLDER, PYTHONUNBUFFERED: "1" },
  });
  pyodide.setStdin({ stdin: () => null });
  pyodide.setStdout(stream(setup));
  pyodide.setStderr(stream(setup));
  pyodide.FS.mkdir(SCRIPTS_FOLDER);
  for (const [name, source] of Object.entries(setup.scripts)) {
    pyodide.FS.writeFile(`${SCRIPTS_FOLDER}/${name}.py`, source);
  }
  pyodide.runPython("import importlib; importlib.invalidate_caches()");
  limitMemory(setup);
  return pyodide;
}

/**
 * Returns a function that serves a request. Starting Python takes seconds, so in place of a new one
 * each request gets a copy of the memory from before the first, as a forked process would.
 * @param {any} pyodide
 */
function server(pyodide) {
  // Only text may cross after this: Pyodide tracks other objects outside the memory that is copied.
  const serve = pyodide.pyimport("practice").server(send);
  /** @returns {Uint8Array} */
  const memory = () => pyodide._module.HEAPU8;
  /** @returns {number} */
  const heldJsObjects = () => pyodide._module._hiwire_num_refs();
  let pristine = memory().slice();

  /** @param {string} request */
  const serveAfresh = (request) => {
    memory().fill(0, pristine.length).set(pristine);
    const heldBefore = heldJsObjects();
    return { modules: JSON.parse(serve(request)), hasUsedJs: heldJsObjects() !== heldBefore };
  };

  /** @param {string} request */
  return (request) => {
    printed = 0;
    send("restart clock");
    const { modules, hasUsedJs } = serveAfresh(request);
    // JavaScript's side of the bridge is in no copy of the memory.
    if (hasUsedJs) return send("done for good");
    send("done");
    if (!modules.length) return;
    // The next request most likely needs the same standard modules.
    isMuted = true;
    serveAfresh(JSON.stringify({ action: "preload", modules }));
    isMuted = false;
    pristine = memory().slice();
  };
}

/**
 * The first message is the setup, and each further one a request.
 * @param {(options: object) => Promise<any>} loadPyodide
 * @param {unknown} createPyodideModule
 */
export function listen(loadPyodide, createPyodideModule) {
  onmessage = async ({ data: setup }) => {
    try {
      const serve = server(await startPython(loadPyodide, createPyodideModule, setup));
      onmessage = ({ data: request }) => serve(request);
      send("ready");
    } catch (error) {
      send("failed", String(error));
    }
  };
}
