import { Pane } from "../parts";
import { useInspector } from "../state";
import { CodeList, EntryList } from "./listings";
import { PlanPicture } from "./PlanPicture";

/** The panes beside the source. */
export function CodeTab() {
  const { ir, wgsl } = useInspector().view.code!;
  return (
    <>
      <Pane name="ir" title="IR" note={ir.note}>
        <CodeList label="IR" listing={ir} />
      </Pane>
      <Pane name="wgsl" title="WGSL" note={wgsl.note}>
        <CodeList label="WGSL" listing={wgsl} />
      </Pane>
    </>
  );
}

/** The panes below it. */
export function Bands() {
  const { code } = useInspector().view;
  if (!code) return null;
  return (
    <>
      <div class="bgc-band">
        <Pane name="bindings" title="Bindings" note="the buffers that the shader sees">
          <EntryList label="Bindings" entries={code.bindings} />
        </Pane>
        <Pane name="plan" title="Lowering plan" note={code.target}>
          <EntryList label="Lowering plan" entries={code.features} />
        </Pane>
      </div>
      {code.graph && (
        <Pane name="graph" title="Execution plan" note={code.graph.note}>
          <PlanPicture graph={code.graph} />
        </Pane>
      )}
    </>
  );
}
