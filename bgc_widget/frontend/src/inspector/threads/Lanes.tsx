// A warp after one step: a column for each lane, and a row for each value.
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { onKeys, range } from "../parts";
import { useInspector } from "../state";
import type { LaneValues, Step } from "../types";
import { flat, LANES, named, unflat, volume, warpOf } from "./geometry";

/** In pixels: the column of names, and a character of a value. */
const [NAMES, CHARACTER] = [105, 6.4];
const USUAL_LENGTH = 5;

interface LaneRow {
  name: string;
  values: LaneValues;
  kind: "plain" | "fresh" | "index";
}

export function Lanes({ step }: { step: Step }) {
  const { view, thread_idx, block_idx, set } = useInspector();
  const { block } = view.run!;
  const box = useRef<HTMLDivElement>(null);
  const width = useWidth(box);

  const first = warpOf(thread_idx, block) * LANES;
  const present = Math.min(volume(block) - first, LANES);
  const selected = flat(thread_idx, block) - first;
  const select = (lane: number) =>
    0 <= lane && lane < present && set({ thread_idx: unflat(first + lane, block) });
  const faulty = view.findings
    .flatMap(({ witnesses }) => witnesses)
    .filter(({ block, place }) => `${block}` === `${block_idx}` && place?.[0] === step.place?.[0])
    .map(({ thread }) => flat(thread, block) - first);

  // What every lane agrees on needs no row of its own.
  const variables = step.variables.map(({ name, values, fresh }): LaneRow => ({
    name,
    values,
    kind: fresh ? "fresh" : "plain",
  }));
  const isUniform = ({ values, kind }: LaneRow) =>
    kind === "plain" && new Set(values.slice(0, present)).size === 1;
  const rows: LaneRow[] = [
    ...variables.filter((row) => !isUniform(row)),
    ...(step.condition
      ? [{ name: "condition", values: step.condition, kind: "fresh" } as const]
      : []),
    ...step.accesses.flatMap(({ action, array, indices, values }): LaneRow[] => [
      { name: `${action.split(" ").at(-1)} ${array} at`, values: indices, kind: "index" },
      { name: "value", values, kind: action === "reads" ? "plain" : "fresh" },
    ]),
  ];

  const longest = Math.max(
    USUAL_LENGTH,
    ...rows.flatMap(({ values }) => values.map((value) => brief(value)?.length ?? 0)),
  );
  const across = width >= NAMES + 16 * longest * CHARACTER ? 16 : 8;

  const laneProps = (lane: number) => ({
    "data-lane": lane,
    "data-idle": !step.active[lane] || undefined,
    "aria-current": lane === selected || undefined,
    onClick: () => select(lane),
    onDblClick: () => set({ zoom: "thread" }),
  });
  const laneName = (lane: number) =>
    lane < present ? `Thread ${named(unflat(first + lane, block), block)}` : "No thread";
  const keys = onKeys({
    ArrowLeft: () => select(selected - 1),
    ArrowRight: () => select(selected + 1),
    ArrowUp: () => select(selected - across),
    ArrowDown: () => select(selected + across),
  });

  return (
    <div ref={box}>
      <div class="bgc-narration" aria-live="polite">
        <p>{step.says}</p>
        {step.idle.map(({ lanes, who, why }) => (
          <p>
            <span class="bgc-key" data-idle /> <b>{who}</b>{" "}
            {lanes.length > 1 ? "are idle: they" : "is idle: it"} {why}
          </p>
        ))}
      </div>
      <table class="bgc-lanes" aria-label="Lanes" tabindex={0} onKeyDown={keys}>
        <colgroup>
          <col />
        </colgroup>
        {range(LANES / across).map((band) => {
          const lanes = range(across).map((index) => band * across + index);
          return (
            <tbody>
              <tr>
                <th scope="row">lane</th>
                {lanes.map((lane) => (
                  <th
                    {...laneProps(lane)}
                    title={laneName(lane)}
                    data-tone={faulty.includes(lane) ? "error" : undefined}
                  >
                    {lane}
                  </th>
                ))}
              </tr>
              {lanes[0]! < present &&
                rows.map(({ name, values, kind }) => (
                  <tr data-row={name} data-kind={kind}>
                    <th scope="row" title={name}>
                      {name}
                    </th>
                    {lanes.map((lane) => (
                      <td {...laneProps(lane)} title={values[lane] ?? undefined}>
                        {brief(values[lane])}
                      </td>
                    ))}
                  </tr>
                ))}
            </tbody>
          );
        })}
      </table>
      <Uniform rows={variables.filter(isUniform)} />
    </div>
  );
}

function Uniform({ rows }: { rows: LaneRow[] }) {
  if (rows.length === 0) return null;
  return (
    <p class="bgc-uniform">
      The same in every lane:
      {rows.map(({ name, values }) => (
        <code>
          {name} = {values[0]}
        </code>
      ))}
    </p>
  );
}

/** Fits a fraction in a lane's cell. The whole value is in its tooltip. */
export function brief(value: string | null | undefined) {
  if (!value || value.length <= USUAL_LENGTH || !/^-?\d*[.e]/.test(value)) return value;
  const number = Number(value);
  const size = Math.abs(number);
  if (size >= 1e5 || size < 0.01)
    return number.toExponential(size >= 1 && number > 0 ? 1 : 0).replace("+", "");
  return number.toFixed(Math.max(0, 4 - number.toFixed(0).length));
}

function useWidth(box: { current: HTMLElement | null }): number {
  const [width, setWidth] = useState(Infinity);
  useLayoutEffect(() => {
    const resizes = new ResizeObserver(([entry]) => setWidth(entry!.contentRect.width));
    resizes.observe(box.current!);
    return () => resizes.disconnect();
  }, []);
  return width;
}
