// The traits of bgc_widget.Inspector. `View` mirrors bgc_widget/view.py.
import type { AnyModel } from "@anywidget/types";

export type Tone = "plain" | "good" | "warning" | "error";

/** Anything that belongs to some lines of the source, counted from 1. */
export interface Linked {
  lines: number[];
}

export interface CodeRow extends Linked {
  number: number;
  tokens: [style: string, text: string][];
}

export interface Entry extends Linked {
  tag: string;
  tone: Tone;
  title: string;
  detail: string;
}

export interface Pane {
  id: string;
  title: string;
  note: string;
  code: CodeRow[];
  entries: Entry[];
}

export interface View {
  verdict: string;
  tone: Tone;
  facts: string[];
  findings: Entry[];
  panes: Pane[];
}

export interface Traits {
  kernels: string[];
  kernel: string;
  block: number[];
  limits: string;
  line: number | null;
  hidden: string[];
  view: View;
}

export type Model = AnyModel<Traits>;

export function change<K extends keyof Traits>(model: Model, name: K, value: Traits[K]): void {
  model.set(name, value);
  model.save_changes();
}

/** Calls `show` now and whenever the trait changes, until `signal` is aborted. */
export function follow<K extends keyof Traits>(
  model: Model,
  name: K,
  signal: AbortSignal,
  show: (value: Traits[K]) => void,
): void {
  const listener = () => show(model.get(name));
  model.on(`change:${name}`, listener);
  signal.addEventListener("abort", () => model.off(`change:${name}`, listener));
  listener();
}
