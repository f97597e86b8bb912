// Asks Python for whatever is too large or too slow to send unasked. Answers are not part of the
// widget's state, so they are never saved with a notebook.
import type { AnyModel } from "@anywidget/types";
import type { Topics } from "./types";

export interface Answer<Value> {
  value?: Value;
  bytes?: DataView;
  error?: string;
}

export type Ask = <Topic extends keyof Topics>(
  topic: Topic,
  args: Topics[Topic][0],
) => Promise<Answer<Topics[Topic][1]>>;

export function connect(model: AnyModel, signal: AbortSignal): Ask {
  // Every view of the widget, in every tab, hears every answer.
  const asker = Math.random().toString(36).slice(2);
  const waiting = new Map<string, (answer: Answer<never>) => void>();
  let asked = 0;

  function hear({ id, ...answer }: Answer<never> & { id: string }, buffers: DataView[] = []) {
    waiting.get(id)?.({ ...answer, bytes: buffers[0] });
    waiting.delete(id);
  }
  model.on("msg:custom", hear);
  signal.addEventListener("abort", () => model.off("msg:custom", hear));

  return (topic, args) =>
    new Promise((resolve) => {
      const id = `${asker}-${asked++}`;
      waiting.set(id, resolve);
      model.send({ id, topic, args });
    });
}
