/** Runs planproof in Pyodide, off the page's thread. */

import { loadPyodide } from "pyodide";
// @ts-expect-error Pyodide declares no types for this file.
import createPyodideModule from "pyodide/pyodide.asm.mjs";
import { RE2JS } from "re2js";
import type { Request, WorkerMessage } from "./protocol";

const post = (message: WorkerMessage) => self.postMessage(message);
const die = (cause: unknown) => post({ type: "died", cause: String(cause) });
const fetchPlain = self.fetch.bind(self);
let bytes = 0;

/** Fetch the compressed copy that the build wrote, and count its bytes for the progress bar. */
async function fetchPacked(url: RequestInfo | URL): Promise<Response> {
  try {
    const response = await fetchPlain(`${url}.bin`);
    if (!response.ok || !response.body) throw new Error(`the host answered ${response.status}`);
    const counter = new TransformStream({
      transform(chunk, output) {
        bytes += chunk.length;
        post({ type: "loaded", bytes });
        output.enqueue(chunk);
      },
    });
    const whole = await new Response(
      response.body.pipeThrough(counter).pipeThrough(new DecompressionStream("gzip")),
    ).blob();
    return new Response(whole, { headers: `${url}`.endsWith(".wasm") ? { "Content-Type": "application/wasm" } : {} });
  } catch (error) {
    // Pyodide would only log this, and wait for ever.
    die(`${url} could not be fetched (${error})`);
    throw error;
  }
}

/** For `patterns.py`: the pattern, or why it cannot be read. */
function compile(pattern: string): RE2JS | string {
  try {
    return RE2JS.compile(pattern);
  } catch (error) {
    return error instanceof Error ? error.message : String(error);
  }
}

async function start(): Promise<(request: string) => void> {
  self.fetch = fetchPacked;
  const base = new URL(".", self.location.href).href;
  const [python, packages] = await Promise.all([
    loadPyodide({ indexURL: base, packageBaseUrl: base, createPyodideModule }),
    fetchPacked(`${base}packages.zip`).then((response) => response.arrayBuffer()),
  ]);
  python.unpackArchive(packages, "zip", { extractDir: python.runPython("import site; site.getsitepackages()[0]") });
  // The working folder holds the user's files, and one that is named like a module must not be run as one.
  python.runPython("import sys; sys.path.remove('')");
  python.registerJsModule("re2js", { compile });
  const jobs = python.pyimport("playground.jobs");
  jobs.warm_up();
  const session = jobs.Session((answer: string) => post(JSON.parse(answer)));
  return (request) => session.handle(request);
}

start().then((handle) => {
  self.onmessage = ({ data }: MessageEvent<Request>) => {
    try {
      handle(JSON.stringify(data));
      post({ type: "done" });
    } catch (error) {
      die(error);
    }
  };
  post({ type: "ready" });
}, die);
