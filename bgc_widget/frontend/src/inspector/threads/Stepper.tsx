import type { ComponentChildren } from "preact";
import { useMemo } from "preact/hooks";
import { grouped, onKeys, Prose } from "../parts";
import { useAnswer, useInspector } from "../state";
import type { Step, Timeline } from "../types";
import { LANES } from "./geometry";
import { useWarp } from "./trace";

const MOST_BARS = 240;
const ICONS = {
  back: "M11 3 5 8l6 5z",
  forward: "M5 3l6 5-6 5z",
  barrierBack: "M13 3 7 8l6 5zM3 3h2v10H3z",
  barrierForward: "M3 3l6 5-6 5zM11 3h2v10h-2z",
};

/** The controls for time, above the `children` that they drive. */
export function Stepper({ step, children }: { step?: Step; children: ComponentChildren }) {
  const { step: wanted, set } = useInspector();
  const timeline = useAnswer("timeline", useWarp()).value;
  const last = (timeline?.lanes.length ?? 1) - 1;
  const at = Math.min(wanted ?? step?.index ?? 0, timeline ? last : Infinity);
  const barriers = timeline?.barriers ?? [];

  const go = (to: number) => set({ step: Math.max(0, Math.min(to, last)) });
  const previousBarrier = barriers.filter((index) => index < at).at(-1) ?? 0;
  const nextBarrier = barriers.find((index) => index > at) ?? last;

  const button = (label: string, key: string, icon: keyof typeof ICONS, to: number) => (
    <button
      aria-label={label}
      title={`${label} (${key})`}
      aria-disabled={to === at || to < 0 || to > last}
      onClick={() => go(to)}
    >
      <svg viewBox="0 0 16 16" aria-hidden="true">
        <path d={ICONS[icon]} />
      </svg>
    </button>
  );
  const keys = onKeys({
    ArrowLeft: ({ shiftKey }) => go(shiftKey ? previousBarrier : at - 1),
    ArrowRight: ({ shiftKey }) => go(shiftKey ? nextBarrier : at + 1),
  });

  return (
    <>
      <div class="bgc-stepper" role="group" aria-label="Step" onKeyDown={keys}>
        {button("Previous barrier", "Shift ←", "barrierBack", previousBarrier)}
        {button("Previous statement", "←", "back", at - 1)}
        {button("Next statement", "→", "forward", at + 1)}
        {button("Next barrier", "Shift →", "barrierForward", nextBarrier)}
        <span class="bgc-timeline" title="Active lanes over time. Upright lines are barriers.">
          {timeline && <Activity timeline={timeline} />}
          <input
            type="range"
            aria-label="Time"
            max={last}
            value={at}
            onInput={(event) => go(event.currentTarget.valueAsNumber)}
          />
        </span>
        <span class="bgc-count">
          Step {grouped(at + 1)} of {grouped(last + 1)}
        </span>
      </div>
      {timeline?.note && at === last && (
        <p class="bgc-notice">
          <Prose text={timeline.note} />
        </p>
      )}
      {children}
    </>
  );
}

function Activity({ timeline }: { timeline: Timeline }) {
  const [bars, ticks] = useMemo(() => {
    const { lanes, barriers } = timeline;
    const stride = Math.ceil(lanes.length / MOST_BARS);
    const sampled = lanes.flatMap((count, index) =>
      index % stride ? [] : `V${LANES - count}H${index + stride - 0.5}`,
    );
    const few = barriers.length <= MOST_BARS / 4 ? barriers : [];
    return [
      `M0 ${LANES}${sampled.join("")}V${LANES}z`,
      few.map((x) => `M${x} 0v${LANES}`).join(""),
    ];
  }, [timeline]);
  const width = Math.max(timeline.lanes.length - 1, 0.5);
  return (
    <svg viewBox={`0 0 ${width} ${LANES}`} preserveAspectRatio="none" aria-hidden="true">
      <path d={bars} />
      <path d={ticks} class="bgc-barriers" />
    </svg>
  );
}
