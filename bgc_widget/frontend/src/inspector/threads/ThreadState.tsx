// One thread after one step.
import { Prose } from "../parts";
import { useInspector } from "../state";
import type { Step } from "../types";
import { flat, LANES, named, warpOf } from "./geometry";

export function ThreadState({ step }: { step: Step }) {
  const { view, block_idx, thread_idx } = useInspector();
  const { block } = view.run!;
  const lane = flat(thread_idx, block) % LANES;
  const idle = step.idle.find(({ lanes }) => lanes.includes(lane));
  const accesses = step.accesses.filter(({ elements }) => elements[lane] !== null);
  const condition = step.condition?.[lane];

  const row = (name: string, value: string | null | undefined, fresh = false) => (
    <tr data-fresh={fresh || undefined}>
      <th scope="row">{name}</th>
      <td>{value ?? "not set"}</td>
    </tr>
  );
  return (
    <div>
      <p>
        Thread {named(thread_idx, block)} is lane {lane} of warp {warpOf(thread_idx, block)}.{" "}
        {idle ? (
          <Prose text={`It is idle: it ${idle.why}`} />
        ) : (
          `It has just run ${step.place ? `line ${step.place[0]}` : "a line of another file"}.`
        )}
      </p>
      <div class="bgc-columns">
        <table class="bgc-values" aria-label="Variables">
          <caption>Variables</caption>
          {row("blockIdx", `(${block_idx.join(", ")})`)}
          {row("threadIdx", `(${thread_idx.join(", ")})`)}
          {step.variables.map(({ name, values, fresh }) => row(name, values[lane], fresh && !idle))}
        </table>
        {(condition || accesses.length > 0) && (
          <table class="bgc-values" aria-label="This step">
            <caption>This step</caption>
            {accesses.map(({ action, elements, values }) =>
              row(`${action} ${elements[lane]}`, values[lane], action !== "reads"),
            )}
            {condition && row("condition", condition, true)}
          </table>
        )}
      </div>
    </div>
  );
}
