/** The page: it joins the shelf of work, the editor, the runtime and the results. */

import "../../planproof/reports/html/templates/style.css";
import "../../planproof/reports/html/templates/stepper.js";
import "./page.css";
import formats from "../formats.json";
import { button, download, element } from "./dom";
import { Editor } from "./editor";
import type { Answer, Job, JobRequest, Options, Request, Work } from "./protocol";
import * as results from "./results";
import { Runtime } from "./runtime";
import { Shelf } from "./shelf";
import * as storage from "./storage";

const JOBS: Record<Job, string> = { verify: "Verify", check: "Check", explain: "Look inside", step: "Step through" };

const gallery: { examples: Work[]; opening: Answer[]; runtimeBytes: number } = await (
  await fetch(new URL("gallery.json", import.meta.url))
).json();

const field = (id: string) => element<HTMLInputElement>(id);
const say = (text: string) => element("status").replaceChildren(text);
const shelf = new Shelf(gallery.examples);
const editor = new Editor(edited);
let job: Job = "check";
/** The moves that were clicked in Step through. */
let path: Options["path"] = [];
/** The request that the page is waiting on. */
let pending: Request | undefined;

const runtime = new Runtime({
  loading(bytes) {
    const bar = element<HTMLProgressElement>("progress");
    const isFetching = bytes < gallery.runtimeBytes;
    if (isFetching) bar.value = bytes / gallery.runtimeBytes;
    else bar.removeAttribute("value");
    element("stage").textContent = isFetching ? "Loading Python" : "Starting Python";
    element("loading").hidden = false;
  },
  ready() {
    element("loading").hidden = true;
    // Only now, so that it finds the files in the browser's cache. A page served by plain HTTP can have none.
    navigator.serviceWorker?.register("offline.js").catch(() => warn("This browser will not keep an offline copy."));
  },
  failedToLoad(cause) {
    element("loading").hidden = true;
    results.showFault({ message: `Python did not start: ${cause}. Run again to retry.` });
  },
});

function warn(text: string) {
  element("warning").textContent = text;
}

/** Sends a request, and shows that the page is busy until it ends. */
async function ask(request: Request, hear: (answer: Answer) => void) {
  let outcome = "Done.";
  const ended = runtime.ask(request, (answer) => {
    if (answer.type === "error") outcome = "Stopped at an error.";
    hear(answer);
  });
  setPending(request);
  say("Working…");
  const ending = await ended;
  if (pending !== request) return;
  setPending(undefined);
  results.abandonSpecs();
  say({ done: outcome, stopped: "Stopped.", failed: "Stopped at an error." }[ending]);
}

function setPending(request?: Request) {
  pending = request;
  element("results").ariaBusy = String(Boolean(request));
  element("stop").ariaDisabled = String(!request);
  element("bound-reached").textContent = "";
}

function currentRequest(): JobRequest {
  const options: Options = {
    engine: field("engine").value,
    bound: field("bound").value === "" ? null : field("bound").valueAsNumber,
    spec: Number(field("spec").value),
    encoding: field("encoding").value,
    path,
    where: field("where").value.trim(),
  };
  return structuredClone({ job, work: shelf.work, options });
}

function run() {
  if (!element<HTMLFormElement>("options").reportValidity()) return;
  const request = currentRequest();
  results.clear();
  editor.clearMarks();
  ask(request, (answer) => show(answer, request));
}

function show(answer: Answer, request: JobRequest) {
  // Lines may have moved if the text was edited while the job ran.
  const isCurrent = !element("results").classList.contains("stale");
  switch (answer.type) {
    case "bound":
      return element("bound-reached").replaceChildren(`k = ${answer.k}`);
    case "specs":
      element("spec").replaceChildren(...answer.titles.map((title, number) => new Option(title, String(number))));
      field("spec").value = String(request.options.spec < answer.titles.length ? request.options.spec : 0);
      return results.listSpecs(request.job === "check" ? answer.titles : []);
    case "verdict":
      return results.setVerdict(answer.number, answer.verdict);
    case "html":
      return results.addCards(answer.html, answer.first);
    case "mark":
      return isCurrent && editor.markVerdict(answer.file, answer.line, answer.verdict);
    case "moves":
      return showMoves(answer, request.options);
    case "downloads":
      return results.offerDownloads(answer.names, (name) =>
        ask({ ...request, download: name }, (answer) => answer.type !== "bound" && show(answer, request)),
      );
    case "download":
      return download(answer.name, answer.text);
    case "error":
      return results.showFault(answer, isCurrent ? editor.markError(answer) : undefined);
  }
}

function showMoves({ moves, more }: Answer & { type: "moves" }, { path: taken, where }: Options) {
  const heading = taken.length ? "Choose the next step" : "Choose an initial state";
  const none = taken.length ? "This state has no successor." : "The model has no initial state.";
  results.listMoves(moves, more, heading, where ? "Nothing matches the filter." : none, (place) => {
    path = element("results").classList.contains("stale") ? [] : [...taken, [place, where]];
    field("where").value = "";
    run();
  });
  // The button that was pressed is gone, and a keyboard should carry on from here.
  if (document.activeElement === document.body) element("moves").querySelector("button")?.focus();
}

/** Shows the tabs and the options of a job, or of the first job that suits the work. */
function setJob(wanted?: string) {
  const isModel = shelf.work.format === "smv";
  const jobs: [Job, ...Job[]] = isModel ? ["check", "explain", "step"] : ["verify", "explain"];
  job = jobs.find((each) => each === wanted) ?? jobs[0];
  const tabs = jobs.map((each) => {
    const tab = button(JOBS[each], () => {
      setJob(each);
      element(`job-${each}`).focus();
      run();
    });
    return Object.assign(tab, { id: `job-${each}`, ariaPressed: String(each === job) });
  });
  element("jobs").replaceChildren(...tabs);
  field("bound").value = "";
  for (const option of element("options").querySelectorAll<HTMLElement>("[data-jobs]")) {
    option.hidden = !option.dataset.jobs?.includes(job) || (!isModel && "models" in option.dataset);
  }
  if (shelf.id !== "visitor") storage.rememberPlace(shelf.id, job);
}

/** Shows the work that the shelf has open, with no result yet. */
function present(wantedJob?: string) {
  runtime.stop();
  setPending(undefined);
  path = [];
  element<HTMLFormElement>("options").reset();
  element("spec").replaceChildren();
  editor.open(shelf.work);
  results.clear();
  say("");
  setJob(wantedJob);
}

function choose(id: string, wantedJob?: string) {
  if (!shelf.choose(id)) shelf.choose("example-0");
  present(wantedJob);
  if (shelf.id === "example-0" && job === "check") for (const answer of gallery.opening) show(answer, currentRequest());
  else if (shelf.work.files[0]?.text) run();
}

function leaveLink() {
  if (location.hash) history.replaceState(null, "", location.pathname + location.search);
  warn("");
}

function keep() {
  leaveLink();
  try {
    shelf.keep();
    storage.rememberPlace(shelf.id, job);
  } catch {
    warn("This browser will not store your work, so a reload would lose it. Use Save to keep a copy.");
  }
}

function edited() {
  path = [];
  keep();
  element("results").classList.add("stale");
  if (!pending) say("The text has changed. Run again.");
}

async function followLink() {
  try {
    const shared = await storage.readLink(location.hash);
    shelf.visit(shared.work);
    present(shared.job);
    run();
  } catch (error) {
    if (!shelf.work) resume();
    warn(`The link cannot be opened: ${error instanceof Error ? error.message : error}.`);
  }
}

function resume() {
  const [id = "example-0", wantedJob] = storage.place();
  choose(id, wantedJob);
}

async function openFiles(files: File[]) {
  const encoded = async (file: File) => ({ name: file.name, base64: storage.toBase64(await file.arrayBuffer()) });
  let work: Work | undefined;
  await ask({ job: "open", work: shelf.work, uploads: await Promise.all(files.map(encoded)) }, (answer) => {
    if (answer.type === "opened") work = answer.work;
    if (answer.type === "error") results.showFault(answer);
  });
  if (!work) return;
  shelf.visit(work);
  keep();
  present();
  run();
}

async function share() {
  field("link").value = await storage.linkTo(shelf.work, job);
  element("copy").textContent = "Copy";
  element<HTMLDialogElement>("sharing").showModal();
  field("link").select();
}

function on(id: string, event: string, action: () => unknown) {
  element(id).addEventListener(event, action);
}

element("new").append(...Object.entries(formats).map(([name, { title }]) => new Option(title, `new-${name}`)));
for (const menu of ["work", "new"]) {
  on(menu, "change", () => {
    leaveLink();
    choose(field(menu).value);
    field("new").value = "";
  });
}
on("delete", "click", () => {
  if (!confirm(`Delete "${shelf.work.title}" from this browser?`)) return;
  storage.remove(shelf.id);
  choose("example-0");
});
on("open", "click", () => field("upload").click());
on("upload", "change", () => {
  const files = [...(field("upload").files ?? [])];
  field("upload").value = "";
  if (files.length) openFiles(files);
});
on("save", "click", () => editor.file && download(editor.file.name, editor.file.text));
on("share", "click", share);
on("copy", "click", async () => {
  field("link").select();
  // Unlike navigator.clipboard, this works on a page that is served by plain HTTP.
  if (document.execCommand("copy")) element("copy").textContent = "Copied";
});
on("stop", "click", () => runtime.stop());
for (const menu of ["spec", "engine", "encoding"]) on(menu, "change", run);
for (const [id, kept] of Object.entries({ back: -1, restart: 0 })) {
  on(id, "click", () => {
    path = path.slice(0, kept);
    run();
  });
}
element("options").addEventListener("submit", (event) => {
  event.preventDefault();
  run();
});
addEventListener("keydown", (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) run();
});
addEventListener("hashchange", () => storage.isLink(location.hash) && followLink());

if (storage.isLink(location.hash)) await followLink();
else resume();
