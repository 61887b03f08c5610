/** Where work is kept: in this browser, and in links. Both hold JSON of version 1. */

import formats from "../formats.json";
import type { Job, Work } from "./protocol";

const PREFIX = "planproof:work:";
const PLACE = "planproof:place";
const LINK = "#work=";
const MOST_LINK_BYTES = 5_000_000;

const serialised = (work: Work, job?: Job) => JSON.stringify({ version: 1, job, work });

/** A link may come from anyone, so its shape is checked and only the known fields are taken. */
function parsed(json: string): { work: Work; job: string } {
  const { version, job, work } = JSON.parse(json);
  if (version !== 1) throw new Error("it was made by another version of the playground");
  if (!Object.hasOwn(formats, work.format)) throw new Error("its format is not known");
  const files = formats[work.format as Work["format"]].files.map(({ role }) => {
    const { name, text } = work.files.find((file: { role: string }) => file.role === role);
    if (typeof name !== "string" || typeof text !== "string") throw new Error("a file is damaged");
    return { role, name, text };
  });
  return { work: { title: String(work.title).slice(0, 100), format: work.format, files }, job: String(job) };
}

/** Each piece of work has a key of its own, so that two tabs do not undo one another. Throws if there is no room. */
export function save(id: string, work: Work) {
  localStorage.setItem(PREFIX + id, serialised(work));
}

export function remove(id: string) {
  attempt(() => localStorage.removeItem(PREFIX + id));
}

export function saved(): Map<string, Work> {
  const keys = attempt(() => Object.keys(localStorage)) ?? [];
  const found = new Map<string, Work>();
  for (const key of keys.filter((key) => key.startsWith(PREFIX)).sort()) {
    attempt(() => found.set(key.slice(PREFIX.length), parsed(localStorage.getItem(key) ?? "").work));
  }
  return found;
}

/** Which work and job are open: in this tab, or else in the last one that was used. */
export function place(): string[] {
  return attempt(() => (sessionStorage.getItem(PLACE) ?? localStorage.getItem(PLACE))?.split(" ")) ?? [];
}

export function rememberPlace(id: string, job: Job) {
  attempt(() => {
    for (const store of [sessionStorage, localStorage]) store.setItem(PLACE, `${id} ${job}`);
  });
}

/** A browser may forbid storage, and the page works without it. */
function attempt<T>(action: () => T): T | undefined {
  try {
    return action();
  } catch {
    return undefined;
  }
}

export function toBase64(bytes: ArrayBuffer): string {
  return btoa(Array.from(new Uint8Array(bytes), (byte) => String.fromCharCode(byte)).join(""));
}

/** The text goes into the fragment, which a browser sends to no host. */
export async function linkTo(work: Work, job: Job): Promise<string> {
  const packed = new Blob([serialised(work, job)]).stream().pipeThrough(new CompressionStream("deflate"));
  const code = toBase64(await new Response(packed).arrayBuffer());
  return new URL(LINK + code.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", ""), location.href).href;
}

export const isLink = (fragment: string) => fragment.startsWith(LINK);

export async function readLink(fragment: string): Promise<{ work: Work; job: string }> {
  let size = 0;
  const limit = new TransformStream({
    transform(chunk, output) {
      size += chunk.length;
      if (size > MOST_LINK_BYTES) output.error();
      else output.enqueue(chunk);
    },
  });
  let json: string;
  try {
    const code = atob(fragment.slice(LINK.length).replaceAll("-", "+").replaceAll("_", "/"));
    const packed = new Blob([Uint8Array.from(code, (character) => character.charCodeAt(0))]).stream();
    json = await new Response(packed.pipeThrough(new DecompressionStream("deflate")).pipeThrough(limit)).text();
  } catch {
    throw new Error(size > MOST_LINK_BYTES ? "it holds more than 5 MB of text" : "it is damaged, or was cut short");
  }
  return parsed(json);
}
