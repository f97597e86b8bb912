// The state that every part of the inspector shares.
import { createContext } from "preact";
import { useContext, useEffect, useRef, useState } from "preact/hooks";
import type { Answer, Ask } from "./questions";
import type { Goal, Moment, Place, Topics, Traits, View } from "./types";

/** What the selection holds beyond the traits. */
export interface Focus {
  /** The exact characters of the selected line. */
  mark: Place | null;
  /** Where to open a trace while `step` is null and its line is still selected. */
  goal: Goal | null;
}

export interface Inspector extends Traits, Focus {
  view: View;
  set(changes: Partial<Traits & Focus>): void;
  ask: Ask;
}

export const InspectorContext = createContext<Inspector>(null!);
export const useInspector = () => useContext(InspectorContext);

export const selecting = (place: Place | null) => ({ line: place?.[0] ?? null, mark: place });

export const reaching = (line: number): Goal => ({ line, offset: null, last: false });

export function visiting({
  place,
  block,
  thread,
  goal,
  step = null,
}: Moment): Partial<Traits & Focus> {
  return { ...selecting(place), block_idx: block, thread_idx: thread, step, goal };
}

export interface Pending<Value> extends Answer<Value> {
  /** The answer is to an earlier question, or there is none yet. */
  waiting: boolean;
}

/** Keeps at most one question on its way, so that holding a key down builds no queue. */
export function useAnswer<Topic extends keyof Topics>(
  topic: Topic,
  args: Topics[Topic][0] | null,
): Pending<Topics[Topic][1]> {
  const { ask, view } = useInspector();
  const wanted = args && JSON.stringify([view.id, args]);
  const [last, setLast] = useState<Answer<Topics[Topic][1]> & { question?: string }>({});
  const asking = useRef(false);

  useEffect(() => {
    if (!wanted || asking.current || wanted === last.question) return;
    asking.current = true;
    void ask(topic, args).then((answer) => {
      asking.current = false;
      setLast({ ...answer, question: wanted });
    });
  }, [wanted, last]);

  return wanted ? { ...last, waiting: wanted !== last.question } : { waiting: false };
}
