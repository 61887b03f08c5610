/** The page's end of the worker: one request at a time, and a new worker whenever one is stopped or dies. */

import type { Answer, Request, WorkerMessage } from "./protocol";

export type Ending = "done" | "stopped" | "failed";

interface Call {
  request: Request;
  hear: (answer: Answer) => void;
  end: (ending: Ending) => void;
}

export interface Watcher {
  loading(bytes: number): void;
  ready(): void;
  failedToLoad(cause: string): void;
}

export class Runtime {
  private worker?: Worker;
  private isReady = false;
  private call?: Call;

  constructor(private watcher: Watcher) {
    this.start();
  }

  /** Takes the place of any request that is under way. */
  ask(request: Request, hear: Call["hear"]): Promise<Ending> {
    this.stop();
    if (!this.worker) this.start();
    return new Promise((end) => {
      this.call = { request, hear, end };
      if (this.isReady) this.worker?.postMessage(request);
    });
  }

  /** To interrupt Python would take headers that a plain host does not send, so a busy worker is replaced. */
  stop() {
    if (this.call && this.isReady) this.start();
    this.finish("stopped");
  }

  private start() {
    this.discard();
    this.worker = new Worker(new URL("worker.js", import.meta.url), { type: "module" });
    this.worker.onmessage = ({ data }) => this.receive(data);
    this.worker.onerror = (event) => this.died(event.message || "its script could not be fetched");
    this.watcher.loading(0);
  }

  private discard() {
    if (this.worker) this.worker.onmessage = this.worker.onerror = null;
    this.worker?.terminate();
    this.worker = undefined;
    this.isReady = false;
  }

  private receive(message: WorkerMessage) {
    if (message.type === "loaded") this.watcher.loading(message.bytes);
    else if (message.type === "died") this.died(message.cause);
    else if (message.type === "done") this.finish("done");
    else if (message.type !== "ready") this.call?.hear(message);
    else {
      this.isReady = true;
      this.watcher.ready();
      if (this.call) this.worker?.postMessage(this.call.request);
    }
  }

  private died(cause: string) {
    if (this.isReady) {
      const why = /call stack|recursion/i.test(cause) ? "the input nests too deeply for a browser's stack" : cause;
      this.call?.hear({
        type: "error",
        message: `Python stopped: ${why}. It has been restarted, and your text is safe.`,
      });
      this.start();
    } else {
      // Loading again at once would fail again. The next request tries.
      this.discard();
      this.watcher.failedToLoad(cause);
    }
    this.finish("failed");
  }

  private finish(ending: Ending) {
    this.call?.end(ending);
    this.call = undefined;
  }
}
