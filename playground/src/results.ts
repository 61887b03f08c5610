/** The pane of results: planproof's own cards, and round them the list of specs, the moves and any error. */

import { button, element, make, tone } from "./dom";
import type { Fault, Move } from "./protocol";

export function clear() {
  for (const id of ["fault", "specs", "cards", "moves", "downloads"]) element(id).replaceChildren();
  element("results").classList.remove("stale");
}

export function addCards(html: string, first = false) {
  element("cards").insertAdjacentHTML(first ? "afterbegin" : "beforeend", html);
}

/** A row for each spec, to be filled in as the verdicts come. One spec needs no list. */
export function listSpecs(titles: string[]) {
  const rows = titles.map((title, number) => {
    const goTo = button(title, () => element("cards").querySelectorAll(".result")[number]?.scrollIntoView());
    return make("li", "", make("span", "badge waiting", "waiting"), goTo);
  });
  element("specs").replaceChildren(...(rows.length > 1 ? rows : []));
}

export function setVerdict(number: number, verdict: string) {
  element("specs").children[number]?.firstChild?.replaceWith(make("span", `badge ${tone(verdict)}`, verdict));
}

export function abandonSpecs() {
  for (const badge of element("specs").querySelectorAll(".waiting")) badge.textContent = "not checked";
}

export function showFault({ message, file, line, column }: Fault, goTo?: () => void) {
  const place = [file, line, column].filter(Boolean).join(":");
  const heading = goTo ? button(place, goTo) : make("b", "", place || "Error");
  element("fault").replaceChildren(make("p", "notice bad", heading, " ", message));
}

export function listMoves(moves: Move[], more: boolean, heading: string, none: string, take: (place: number) => void) {
  const rows = moves.map(({ inputs, changes }, place) => {
    const given = inputs.length ? [make("span", "inputs", `${inputs.join(", ")} →`), " "] : [];
    const label = make("span", "", ...given, changes.join(", ") || "nothing changes");
    return button(label, () => take(place));
  });
  const note = more ? `These are the first ${moves.length}. The filter finds others.` : moves.length ? "" : none;
  element("moves").replaceChildren(make("div", "card", make("h3", "", heading), ...rows, make("p", "note", note)));
}

export function offerDownloads(names: string[], fetchFile: (name: string) => void) {
  const kinds: Record<string, string> = { html: "Report", cnf: "DIMACS", smv: "SMV" };
  const buttons = names.map((name) => button(kinds[name.replace(/.*\./, "")] ?? name, () => fetchFile(name)));
  element("downloads").replaceChildren(...(names.length ? ["Download", ...buttons] : []));
}
