import type { RenderProps } from "@anywidget/types";
import { render as draw } from "preact";
import { App } from "./App";
import { connect } from "./questions";
import { InspectorContext, type Focus, type Inspector } from "./state";
import type { Traits } from "./types";

const TRAITS: (keyof Traits)[] = [
  "kernel",
  "block",
  "limits",
  "source",
  "line",
  "tab",
  "zoom",
  "block_idx",
  "thread_idx",
  "step",
  "array",
  "element",
  "_run",
  "_view",
];

function render({ model, el }: RenderProps<Traits>) {
  const closing = new AbortController();
  const ask = connect(model, closing.signal);
  const focus: Focus = { mark: null, goal: null };
  let due = false;

  function set({ mark = focus.mark, goal = focus.goal, ...traits }: Partial<Traits & Focus>) {
    Object.assign(focus, { mark, goal });
    for (const [name, value] of Object.entries(traits)) model.set(name as keyof Traits, value);
    model.save_changes();
    redraw();
  }

  /** Traits that change together are drawn together. */
  function redraw() {
    if (due) return;
    due = true;
    queueMicrotask(() => {
      due = false;
      if (closing.signal.aborted) return;
      const traits = Object.fromEntries(TRAITS.map((name) => [name, model.get(name)]));
      const inspector = { ...traits, ...focus, view: traits._view, set, ask } as Inspector;
      draw(
        <InspectorContext.Provider value={inspector}>
          <App />
        </InspectorContext.Provider>,
        el,
      );
    });
  }

  const forgetFocus = () => Object.assign(focus, { mark: null, goal: null });
  model.on("change:_view", forgetFocus);
  for (const name of TRAITS) model.on(`change:${name}`, redraw);
  redraw();

  return () => {
    closing.abort();
    model.off("change:_view", forgetFocus);
    for (const name of TRAITS) model.off(`change:${name}`, redraw);
    draw(null, el);
  };
}

export default { render };
