/** What passes between the page and the worker. `jobs.py` is the other end. */

export type Format = "smv" | "english" | "task" | "pddl" | "trace";
export type Job = "verify" | "check" | "explain" | "step";

export interface WorkFile {
  role: string;
  name: string;
  text: string;
}

/** One model, or one plan with the files that it needs. */
export interface Work {
  title: string;
  format: Format;
  files: WorkFile[];
}

export interface Options {
  engine: string;
  bound: number | null;
  spec: number;
  encoding: string;
  /** The moves so far: each one's place in its list, and the filter that made the list. */
  path: [number, string][];
  where: string;
}

export type JobRequest = { job: Job; work: Work; options: Options; download?: string };
export type Request = JobRequest | { job: "open"; work: Work; uploads: { name: string; base64: string }[] };

export interface Fault {
  message: string;
  file?: string | null;
  line?: number | null;
  column?: number | null;
}

export interface Move {
  inputs: string[];
  changes: string[];
}

/** What a request gives rise to. `html` comes from planproof's templates, which escape the user's text. */
export type Answer =
  | { type: "bound"; k: number }
  | { type: "specs"; titles: string[] }
  | { type: "verdict"; number: number; verdict: string }
  | { type: "html"; html: string; first?: boolean }
  | { type: "mark"; file: string; line: number; verdict: string }
  | { type: "moves"; moves: Move[]; more: boolean }
  | { type: "downloads"; names: string[] }
  | { type: "download"; name: string; text: string }
  | { type: "opened"; work: Work }
  | ({ type: "error" } & Fault);

export type WorkerMessage =
  Answer | { type: "loaded"; bytes: number } | { type: "ready" } | { type: "done" } | { type: "died"; cause: string };
