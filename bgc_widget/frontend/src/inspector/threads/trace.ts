import { useEffect, useRef } from "preact/hooks";
import {
  reaching,
  selecting,
  useAnswer,
  useInspector,
  type Inspector,
  type Pending,
} from "../state";
import type { Dim3, Step } from "../types";
import { flat, LANES, unflat, warpOf } from "./geometry";

/** Traces are asked for by a warp's first thread, so that choosing another lane asks nothing. */
export function useWarp() {
  const { view, block_idx, thread_idx } = useInspector();
  const { block } = view.run!;
  return { block: block_idx, thread: unflat(warpOf(thread_idx, block) * LANES, block) };
}

/** The selected step. The source follows it, and a `step` of null becomes that of the goal. */
export function useStep(): Pending<Step> {
  const { view, step, goal, line, thread_idx, set } = useInspector();
  const warp = useWarp();
  const witness = view.findings[0]?.witnesses.find(({ place }) => place?.[0] === line);
  const onLine = witness?.goal ?? (line === null ? null : reaching(line));
  const wanted = goal?.line === line ? goal : onLine;
  const answer = useAnswer(
    "step",
    step === null
      ? { ...warp, thread: thread_idx, index: null, goal: wanted }
      : { ...warp, index: step, goal: null },
  );

  const followed = useRef<Step>(null);
  useEffect(() => {
    if (answer.waiting || !answer.value || answer.value === followed.current) return;
    followed.current = answer.value;
    const { place, index } = answer.value;
    // A line that has no step stays selected, so that the arrow keys can get past it.
    const missed = step === null && wanted !== null && wanted.line !== place?.[0];
    // By now a key may have asked for the next step, so a step that was given is left alone.
    set({ ...(!missed && selecting(place)), ...(step === null && { step: index, goal: null }) });
  });
  return answer;
}

/** Another warp has other steps, so it opens where it first reaches the same line. */
export function moveTo({ view, set, block_idx, thread_idx }: Inspector, block: Dim3, thread: Dim3) {
  const run = view.run!;
  const stays =
    flat(block, run.grid) === flat(block_idx, run.grid) &&
    warpOf(thread, run.block) === warpOf(thread_idx, run.block);
  set({ block_idx: block, thread_idx: thread, ...(!stays && { step: null, goal: null }) });
}
