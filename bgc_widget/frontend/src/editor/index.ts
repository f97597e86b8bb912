// CodeMirror, for editing a kernel inside the inspector.
import { defaultKeymap, history, historyKeymap, indentWithTab } from "@codemirror/commands";
import { setDiagnostics, type Diagnostic } from "@codemirror/lint";
import { Annotation, EditorState, type Text } from "@codemirror/state";
import {
  Decoration,
  EditorView,
  highlightActiveLine,
  keymap,
  lineNumbers,
  type DecorationSet,
} from "@codemirror/view";
import { styledRanges } from "../inspector/code/tokenize";
import type { Finding } from "../inspector/types";

export interface Editor {
  text(): string;
  replace(text: string): void;
  show(findings: Finding[]): void;
  close(): void;
}

const replacing = Annotation.define<boolean>();

function colors({ doc }: EditorState): DecorationSet {
  return Decoration.set(
    [...styledRanges(doc.toString())].map(([style, from, to]) =>
      Decoration.mark({ class: `bgc-${style}` }).range(from, to),
    ),
  );
}

function diagnostics(doc: Text, { place, witnesses, tone, message, hint }: Finding): Diagnostic[] {
  const places = witnesses.length > 0 ? witnesses.map((witness) => witness.place) : [place];
  return places
    .filter((each) => each !== null)
    .map(([number, start, end]) => {
      const line = doc.line(Math.min(number, doc.lines));
      return {
        from: Math.min(line.from + start, line.to),
        to: Math.min(line.from + end, line.to),
        severity: tone === "error" ? "error" : "warning",
        message: [message, hint].filter(Boolean).join("\n"),
      };
    });
}

export function openEditor(
  parent: HTMLElement,
  text: string,
  line: number | null,
  onEdit: () => void,
  onMove: (line: number) => void,
): Editor {
  const view = new EditorView({
    parent,
    doc: text,
    extensions: [
      lineNumbers(),
      highlightActiveLine(),
      history(),
      keymap.of([...defaultKeymap, ...historyKeymap, indentWithTab]),
      EditorView.lineWrapping,
      EditorView.contentAttributes.of({ "aria-label": "Source editor" }),
      EditorView.decorations.compute(["doc"], colors),
      EditorView.updateListener.of(({ docChanged, selectionSet, state, transactions }) => {
        if (transactions.some((each) => each.annotation(replacing))) return;
        if (docChanged) onEdit();
        if (selectionSet) onMove(state.doc.lineAt(state.selection.main.head).number);
      }),
    ],
  });
  const annotations = replacing.of(true);
  const { doc } = view.state;
  const anchor = doc.line(Math.min(line ?? 1, doc.lines)).to;
  view.dispatch({ selection: { anchor }, scrollIntoView: true, annotations });
  view.focus();

  return {
    text: () => view.state.doc.toString(),
    replace(insert) {
      if (insert === this.text()) return;
      view.dispatch({ changes: { from: 0, to: view.state.doc.length, insert }, annotations });
    },
    show(findings) {
      const all = findings.flatMap((finding) => diagnostics(view.state.doc, finding));
      view.dispatch(setDiagnostics(view.state, all));
    },
    close: () => view.destroy(),
  };
}
