import { HeatMap } from "../memory/HeatMap";
import { useAnswer, useInspector } from "../state";
import type { ArrayQuery, Step } from "../types";
import { useWarp } from "./trace";

const HEIGHT = 96;

/** The block's shared memory after a step, in small. An element opens in the Memory tab. */
export function SharedArrays({ step }: { step: Step }) {
  if (step.shared.length === 0) return null;
  return (
    <div class="bgc-columns" role="group" aria-label="Shared memory">
      {step.shared.map((name) => (
        <SharedArray key={name} name={name} step={step.index} />
      ))}
    </div>
  );
}

function SharedArray({ name, step }: { name: string; step: number }) {
  const { set } = useInspector();
  const plain = { layer: "after", field: null, columns: null } as const;
  const query: ArrayQuery = { name, step, ...plain, ...useWarp() };
  const { value, bytes } = useAnswer("picture", { query, gray: false });
  return (
    <figure class="bgc-thumbnail">
      <figcaption>
        shared <code>{name}</code>
      </figcaption>
      {value && (
        <HeatMap
          label={name}
          picture={value}
          pixels={bytes!}
          height={HEIGHT}
          selected={null}
          select={(element) => set({ tab: "memory", array: name, element })}
        />
      )}
    </figure>
  );
}
