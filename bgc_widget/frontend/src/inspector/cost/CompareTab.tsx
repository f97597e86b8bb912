import { useState } from "preact/hooks";
import { DiffList } from "../code/listings";
import { Answered, Empty, Pane, Prose } from "../parts";
import { useAnswer, useInspector } from "../state";
import type { Comparison } from "../types";

export function CompareTab() {
  const { _run } = useInspector();
  const [picked, setPicked] = useState<{ run: number | null; against: number }>();
  const answer = useAnswer("comparison", { against: picked?.run === _run ? picked.against : null });
  const { choices = [], against } = answer.value ?? {};

  const title = (
    <label class="bgc-field">
      Compare with
      {choices.length > 0 && (
        <select
          value={against ?? ""}
          onChange={(event) => setPicked({ run: _run, against: Number(event.currentTarget.value) })}
        >
          {choices.map(({ id, label }) => (
            <option value={id}>{label}</option>
          ))}
        </select>
      )}
    </label>
  );
  return (
    <Pane name="compare" title={choices.length > 0 ? title : "Compare"}>
      <Answered answer={answer}>
        {(comparison) =>
          comparison.against === null ? (
            <Empty text="There is no other run yet. Edit the source, change the block size or launch again." />
          ) : (
            <Differences comparison={comparison} />
          )
        }
      </Answered>
    </Pane>
  );
}

function Differences({ comparison: { rows, diff, note } }: { comparison: Comparison }) {
  return (
    <div class="bgc-sheet">
      <table class="bgc-comparison" aria-label="Comparison">
        <tr>
          <th />
          <th>That run</th>
          <th>This run</th>
          <th />
        </tr>
        {rows.map(({ name, before, after, change, tone }) => (
          <tr>
            <th scope="row">
              <Prose text={name} />
            </th>
            <td>{before}</td>
            <td>{after}</td>
            <td data-tone={tone}>{change}</td>
          </tr>
        ))}
      </table>
      <p class="bgc-detail">
        <Prose text={note} />
      </p>
      {diff.length > 0 && <DiffList label="Changes to the source" diff={diff} />}
    </div>
  );
}
