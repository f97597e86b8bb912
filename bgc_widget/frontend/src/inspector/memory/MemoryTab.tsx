import { useState } from "preact/hooks";
import { Answered, Choices, Empty, Numbers, Pane } from "../parts";
import { useAnswer, useInspector } from "../state";
import { named, warpOf } from "../threads/geometry";
import { Stepper } from "../threads/Stepper";
import { useStep, useWarp } from "../threads/trace";
import type { ArrayInfo, ArrayQuery, Layer, Picture } from "../types";
import { Element } from "./Element";
import { HeatMap, widthOf } from "./HeatMap";

const HEIGHT = 208;
const LAYERS: Record<Layer, string> = {
  before: "Before",
  after: "After",
  changed: "Changed",
  expected: "Expected",
  wrong: "Wrong",
};

export function MemoryTab() {
  const { view, array, set } = useInspector();
  const answer = useAnswer("arrays", {});
  const arrays = answer.value ?? [];
  const chosen = arrays.find(({ name }) => name === array) ?? arrays[0];

  // A member or a row length suits only arrays of the same kind.
  const key = JSON.stringify(chosen && [chosen.name, chosen.type, chosen.fields]);

  const title = chosen && (
    <span class="bgc-arrays">
      <Choices
        label="Array"
        value={chosen.name}
        options={arrays.map(({ name, shared }) => [
          name,
          <>
            {shared && <small>shared </small>}
            {name}
          </>,
        ])}
        choose={(array) => set({ array, element: null })}
      />
    </span>
  );
  return (
    <Pane
      name="memory"
      title={title ?? "Memory"}
      note={chosen && chosen.type + (view.run!.onGpu ? ", as replayed on the CPU" : "")}
    >
      <Answered answer={answer}>
        {() =>
          !chosen ? (
            <Empty text="This kernel uses no arrays." />
          ) : chosen.shared ? (
            <SharedArray key={key} info={chosen} />
          ) : (
            <ArrayView key={key} info={chosen} step={null} />
          )
        }
      </Answered>
    </Pane>
  );
}

function SharedArray({ info }: { info: ArrayInfo }) {
  const { view, block_idx, thread_idx } = useInspector();
  const { grid, block } = view.run!;
  const answer = useStep();
  const when = `In block ${named(block_idx, grid)}, after this step of warp ${warpOf(thread_idx, block)}`;
  return (
    <Stepper step={answer.value}>
      <Answered answer={answer}>
        {(step) => <ArrayView info={info} step={step.index} when={when} />}
      </Answered>
    </Stepper>
  );
}

function ArrayView({ info, step, when }: { info: ArrayInfo; step: number | null; when?: string }) {
  const { array, element: index, set } = useInspector();
  const element = array === null || array === info.name ? index : null;
  const [wanted, setLayer] = useState<Layer>("wrong");
  const [field, setField] = useState<string | null>(null);
  const [columns, setColumns] = useState<number | null>(null);
  const [gray, setGray] = useState(info.gray);
  const layer = info.layers.includes(wanted) ? wanted : "after";
  const query: ArrayQuery = { name: info.name, layer, field, columns, step, ...useWarp() };
  const answer = useAnswer("picture", { query, gray });
  const picture = answer.value;

  return (
    <div class="bgc-sheet">
      <div class="bgc-lead">
        {when ?? (
          <Choices
            label="Show"
            value={layer}
            options={info.layers.map((each) => [each, LAYERS[each]])}
            choose={setLayer}
          />
        )}
        <span class="bgc-spacer" />
        {info.fields.length > 0 && (
          <select aria-label="Field" onChange={(event) => setField(event.currentTarget.value)}>
            {info.fields.map((name) => (
              <option>{name}</option>
            ))}
          </select>
        )}
        {picture?.scale && (
          <label class="bgc-field">
            <input type="checkbox" role="switch" checked={gray} onChange={() => setGray(!gray)} />
            As an image
          </label>
        )}
        {picture && (
          <Numbers
            label="Row length"
            hint="How many elements to draw in a row"
            value={[picture.columns]}
            submit={([count]) => setColumns(count || null)}
          />
        )}
      </div>
      <Answered answer={answer}>
        {(picture) => (
          <div class="bgc-array">
            <figure style={{ maxWidth: `${Math.max(widthOf(picture, HEIGHT), HEIGHT)}px` }}>
              <HeatMap
                label={info.name}
                picture={picture}
                pixels={answer.bytes!}
                height={HEIGHT}
                selected={element}
                select={(element) => set({ array: info.name, element })}
              />
              <Legend picture={picture} />
            </figure>
            {element !== null && element < picture.count ? (
              <Element query={query} index={element} />
            ) : (
              <p class="bgc-detail">Click an element to see who wrote it, and from what.</p>
            )}
          </div>
        )}
      </Answered>
    </div>
  );
}

function Legend({ picture: { scale, keys } }: { picture: Picture }) {
  return (
    <figcaption class="bgc-legend">
      {scale && (
        <span>
          {scale.low}
          <span
            class="bgc-scale"
            style={{ background: `linear-gradient(to right, ${scale.colors.join()})` }}
          />
          {scale.high}
        </span>
      )}
      {keys.map(({ color, says }) => (
        <span>
          <span class="bgc-key" style={{ background: color }} /> {says}
        </span>
      ))}
    </figcaption>
  );
}
