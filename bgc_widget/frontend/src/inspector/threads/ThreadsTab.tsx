import { Answered, Choices, Pane } from "../parts";
import { useInspector } from "../state";
import type { Zoom } from "../types";
import { named, warpOf } from "./geometry";
import { Lanes } from "./Lanes";
import { BlockMap, GridMap } from "./maps";
import { SharedArrays } from "./SharedArrays";
import { Stepper } from "./Stepper";
import { ThreadState } from "./ThreadState";
import { useStep } from "./trace";

export function ThreadsTab() {
  const { view, zoom, block_idx, thread_idx, set } = useInspector();
  const { grid, block } = view.run!;
  const trail = (
    <span class="bgc-trail">
      <Choices<Zoom>
        label="Zoom"
        value={zoom}
        options={[
          ["grid", "Grid"],
          ["block", `Block ${named(block_idx, grid)}`],
          ["warp", `Warp ${warpOf(thread_idx, block)}`],
          ["thread", `Thread ${named(thread_idx, block)}`],
        ]}
        choose={(zoom) => set({ zoom })}
      />
    </span>
  );
  return (
    <Pane name="threads" title={trail}>
      {zoom === "grid" ? <GridMap /> : zoom === "block" ? <BlockMap /> : <Trace />}
    </Pane>
  );
}

function Trace() {
  const { zoom } = useInspector();
  const answer = useStep();
  return (
    <Stepper step={answer.value}>
      <Answered answer={answer}>
        {(step) => (
          <div class="bgc-sheet">
            {zoom === "warp" ? <Lanes step={step} /> : <ThreadState step={step} />}
            <SharedArrays step={step} />
          </div>
        )}
      </Answered>
    </Stepper>
  );
}
