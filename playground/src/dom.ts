/** Small helpers for the page. Text given to them stays text. */

export function element<T extends HTMLElement = HTMLElement>(id: string): T {
  const found = document.getElementById(id);
  if (!found) throw new Error(`the page has no #${id}`);
  return found as T;
}

export function make<K extends keyof HTMLElementTagNameMap>(tag: K, className: string, ...parts: (Node | string)[]) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...parts);
  return made;
}

export function button(label: Node | string, press: () => void): HTMLButtonElement {
  const made = make("button", "", label);
  made.type = "button";
  made.addEventListener("click", press);
  return made;
}

/** The class that gives a verdict its colour in planproof's style sheet. */
export function tone(verdict: string): string {
  if (["true", "valid", "computed"].includes(verdict)) return "good";
  return ["false", "invalid"].includes(verdict) ? "bad" : "doubtful";
}

export function download(name: string, text: string) {
  const link = make("a", "");
  link.href = URL.createObjectURL(new Blob([text], { type: "application/octet-stream" }));
  link.download = name;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}
