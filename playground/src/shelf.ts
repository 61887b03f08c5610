/** The work that is open, and the menu of the user's own work and the examples. */

import formats from "../formats.json";
import { element } from "./dom";
import type { Format, Work } from "./protocol";
import * as storage from "./storage";

/** An example or a shared link is never changed: the first edit makes it a new piece of the user's own work. */
export class Shelf {
  /** `own-…`, `example-N`, or `visitor` for a link or for new work that is still untouched. */
  id = "";
  work!: Work;

  constructor(private examples: Work[]) {}

  get isOwn() {
    return this.id.startsWith("own-");
  }

  /** Whether there is such work. */
  choose(id: string): boolean {
    const [kind, key = ""] = id.split("-");
    const blank = kind === "new" ? { ...formats[key as Format], format: key as Format } : undefined;
    const found = blank ?? (kind === "example" ? this.examples[Number(key)] : storage.saved().get(id));
    if (found) this.visit(structuredClone(found), blank ? "visitor" : id);
    return Boolean(found);
  }

  visit(work: Work, id = "visitor") {
    this.id = id;
    this.work = work;
    this.list();
  }

  /** Throws if the browser will not store it. */
  keep() {
    if (this.isOwn) return storage.save(this.id, this.work);
    const taken = [...storage.saved().values()].map(({ title }) => title);
    const stem = this.id.startsWith("example") ? `${this.work.title} (edited)` : this.work.title;
    this.work.title = stem;
    for (let count = 2; taken.includes(this.work.title); count++) this.work.title = `${stem} ${count}`;
    this.id = `own-${Date.now()}`;
    try {
      storage.save(this.id, this.work);
    } finally {
      this.list();
    }
  }

  private list() {
    const group = (label: string, entries: [string, Work][]) => {
      const made = Object.assign(document.createElement("optgroup"), { label });
      made.append(...entries.map(([id, { title }]) => new Option(title, id)));
      return entries.length ? [made] : [];
    };
    const own = storage.saved();
    const examples = this.examples.map((work, number): [string, Work] => [`example-${number}`, work]);
    const isListed = own.has(this.id) || this.id.startsWith("example");
    const menu = element<HTMLSelectElement>("work");
    menu.replaceChildren(
      ...group("Not saved", isListed ? [] : [[this.id, this.work]]),
      ...group("Your work", [...own]),
      ...Object.entries(formats).flatMap(([name, { title }]) =>
        group(
          `Examples: ${title}`,
          examples.filter(([, { format }]) => format === name),
        ),
      ),
    );
    menu.value = this.id;
    element("delete").hidden = !this.isOwn;
  }
}
