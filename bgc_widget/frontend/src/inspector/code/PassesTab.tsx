import { useState } from "preact/hooks";
import { Answered, Choices, Empty, Pane } from "../parts";
import { useAnswer } from "../state";
import type { Pass } from "../types";
import { DiffList } from "./listings";

export function PassesTab() {
  const passes = useAnswer("passes", {});
  return (
    <Pane name="passes" title="Passes" note="what each one changes in the IR, on the way to WGSL">
      <Answered answer={passes}>{(passes) => <Passes passes={passes} />}</Answered>
    </Pane>
  );
}

/** The choice goes by title, so that it lasts while the source is edited. */
function Passes({ passes }: { passes: Pass[] }) {
  const [title, setTitle] = useState(passes[1]?.title);
  const index = Math.max(
    passes.findIndex((pass) => pass.title === title),
    0,
  );
  const diff = useAnswer("diff", passes.length > 0 ? { index } : null);
  if (passes.length === 0) return <Empty text="This kernel is not lowered to WGSL." />;

  const label = ({ title, added, removed }: Pass) => (
    <>
      <span>{title}</span>
      {added > 0 && <small data-tone="good">+{added}</small>}
      {removed > 0 && <small data-tone="error">−{removed}</small>}
    </>
  );
  return (
    <div class="bgc-passes">
      <Choices
        label="Pass"
        value={passes[index]!.title}
        options={passes.map((pass) => [pass.title, label(pass)])}
        choose={setTitle}
      />
      <Answered answer={diff}>
        {(diff) => <DiffList key={index} label="Changes" diff={diff} />}
      </Answered>
    </div>
  );
}
