/** The editor: a tab for each file of the work, with errors and verdicts marked in place. */

import { setDiagnostics } from "@codemirror/lint";
import { EditorState, Prec, StateEffect, StateField } from "@codemirror/state";
import { Decoration, type DecorationSet, keymap, placeholder } from "@codemirror/view";
import { basicSetup, EditorView } from "codemirror";
import { button, element, tone } from "./dom";
import { highlighting } from "./languages";
import type { Fault, Work, WorkFile } from "./protocol";

/** Marks a line with a verdict. Null takes all marks away, as does any edit. */
const mark = StateEffect.define<{ line: number; verdict: string } | null>();
const marks = StateField.define<DecorationSet>({
  create: () => Decoration.none,
  update(before, { docChanged, effects, newDoc }) {
    let after = docChanged ? Decoration.none : before;
    for (const { value } of effects.filter((effect) => effect.is(mark))) {
      if (value === null) after = Decoration.none;
      else if (value.line <= newDoc.lines) {
        const line = Decoration.line({ class: `marked ${tone(value.verdict)}` });
        after = after.update({ add: [line.range(newDoc.line(value.line).from)] });
      }
    }
    return after;
  },
  provide: (field) => EditorView.decorations.from(field),
});

function hint(work: Work, file: WorkFile): string {
  if (work.format === "task" && file.role === "domain") return `Needed only if the task says "domain: ${file.name}".`;
  if (work.format === "english") return "The actions, their restrictions, the initial facts, the goal and the plan.";
  return `Type or paste ${file.name} here, or open a file.`;
}

export class Editor {
  private tabs: { file: WorkFile; view: EditorView; tab: HTMLButtonElement }[] = [];

  constructor(private edited: () => void) {}

  /** Edits are written into the work's files. */
  open(work: Work) {
    for (const { view } of this.tabs) view.destroy();
    this.tabs = work.files.map((file) => {
      const extensions = [
        basicSetup,
        // The page runs the job on this key.
        Prec.highest(keymap.of([{ key: "Mod-Enter", run: () => true }])),
        highlighting(work.format, file.name),
        EditorView.lineWrapping,
        marks,
        placeholder(hint(work, file)),
        EditorView.contentAttributes.of({ "aria-label": file.name }),
        EditorView.updateListener.of(({ docChanged, state }) => {
          if (!docChanged) return;
          file.text = state.doc.toString();
          this.edited();
        }),
      ];
      const pane = element("editor").appendChild(document.createElement("div"));
      const view = new EditorView({ state: EditorState.create({ doc: file.text, extensions }), parent: pane });
      return { file, view, tab: button(file.name, () => this.show(file.name)) };
    });
    element("editor").replaceChildren(...this.tabs.map(({ view }) => view.dom.parentElement ?? view.dom));
    element("files").replaceChildren(...this.tabs.map(({ tab }) => tab));
    this.show(work.files[0]?.name);
  }

  /** The file whose tab is open. */
  get file(): WorkFile | undefined {
    return this.tabs.find(({ tab }) => tab.ariaPressed === "true")?.file;
  }

  clearMarks() {
    for (const { view } of this.tabs) view.dispatch(setDiagnostics(view.state, []), { effects: mark.of(null) });
  }

  markVerdict(name: string, line: number, verdict: string) {
    this.viewOf(name)?.dispatch({ effects: mark.of({ line, verdict }) });
  }

  /** Underlines the word at fault. Returns a way to put the cursor there, if the fault has a place. */
  markError({ file, line, column, message }: Fault): (() => void) | undefined {
    const view = this.viewOf(file);
    if (!view || !line) return undefined;
    const row = view.state.doc.line(Math.min(line, view.state.doc.lines));
    // Python counts characters, and JavaScript counts UTF-16 units.
    const from = row.from + [...row.text].slice(0, (column ?? 1) - 1).join("").length;
    const to = column ? (view.state.wordAt(from)?.to ?? Math.min(from + 1, row.to)) : row.to;
    this.show(file);
    view.dispatch(setDiagnostics(view.state, [{ from, to, severity: "error", message }]), {
      effects: [mark.of({ line: row.number, verdict: "false" }), EditorView.scrollIntoView(from)],
    });
    return () => {
      this.show(file);
      view.dispatch({ selection: { anchor: Math.min(from, view.state.doc.length) }, scrollIntoView: true });
      view.focus();
    };
  }

  private viewOf(name?: string | null) {
    return this.tabs.find(({ file }) => file.name === name)?.view;
  }

  private show(name?: string | null) {
    for (const { file, view, tab } of this.tabs) {
      tab.ariaPressed = String(file.name === name);
      view.dom.parentElement?.toggleAttribute("hidden", file.name !== name);
    }
  }
}
