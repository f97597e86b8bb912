// One element: its neighbours, its values, its writer, and the inputs that it came from.
import { useEffect } from "preact/hooks";
import { MomentCard } from "../Findings";
import { Answered, counted, Prose } from "../parts";
import { selecting, useAnswer, useInspector } from "../state";
import { brief } from "../threads/Lanes";
import type { ArrayQuery, CloseUp, Inputs } from "../types";
import { fitted } from "./HeatMap";

const FOOTPRINT = 56;

export function Element({ query, index }: { query: ArrayQuery; index: number }) {
  const { set } = useInspector();
  const closeUp = useAnswer("close_up", { query, index });
  const origin = useAnswer("origin", { query: { ...query, layer: "after" }, index });

  // In a shared array the selection stays with the step.
  const writer = query.step === null ? origin.value?.writer : null;
  useEffect(() => void (writer && set(selecting(writer.place))), [writer]);

  return (
    <>
      <Answered answer={closeUp}>
        {(closeUp) => <Neighbours closeUp={closeUp} index={index} />}
      </Answered>
      <div class="bgc-origin" role="group" aria-label="Element">
        {closeUp.value && (
          <p class="bgc-element">
            <code>{closeUp.value.title}</code>
            {closeUp.value.facts.map(([name, value, tone]) => (
              <span data-tone={tone}>
                {name} <b>{value}</b>
              </span>
            ))}
          </p>
        )}
        <Answered answer={origin}>
          {({ writer, inputs, note }) => (
            <>
              {writer && <MomentCard moment={writer} />}
              <div class="bgc-columns">
                {inputs.map((each) => (
                  <Footprint inputs={each} />
                ))}
              </div>
              <p class="bgc-detail">
                <Prose text={note} />
              </p>
            </>
          )}
        </Answered>
      </div>
    </>
  );
}

function Neighbours({ closeUp, index }: { closeUp: CloseUp; index: number }) {
  const { set } = useInspector();
  const { rows, columns, cells } = closeUp;
  return (
    <table class="bgc-close-up" aria-label="Neighbours" style={{ "--bgc-columns": columns.length }}>
      <tr>
        <th />
        {columns.map((name) => (
          <th>{name}</th>
        ))}
      </tr>
      {cells.map((line, row) => (
        <tr>
          <th>{rows[row]}</th>
          {line.map(({ index: element, text, tone }) => (
            <td
              title={text}
              data-tone={tone}
              aria-current={element === index}
              onClick={() => set({ element })}
            >
              {brief(text)}
            </td>
          ))}
        </tr>
      ))}
    </table>
  );
}

/** Where in one array the inputs lie. */
function Footprint({ inputs }: { inputs: Inputs }) {
  const { set } = useInspector();
  const { array, rows, columns, indices, listed } = inputs;
  const cells = indices.map((at) => `M${at % columns} ${Math.floor(at / columns)}h1v1h-1z`);
  return (
    <div class="bgc-inputs">
      <svg
        viewBox={`0 0 ${columns} ${rows}`}
        preserveAspectRatio="none"
        style={fitted(inputs, FOOTPRINT)}
        aria-hidden="true"
      >
        <path d={cells.join("")} />
      </svg>
      <div>
        from {counted(indices.length, "element")} of <code>{array}</code>
        {indices.length > listed.length && ", starting with"}
        {listed.map(({ index, name, value }) => (
          <button class="bgc-link" onClick={() => set({ array, element: index })}>
            {name} = {value}
          </button>
        ))}
      </div>
    </div>
  );
}
