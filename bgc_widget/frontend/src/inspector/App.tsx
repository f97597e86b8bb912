import type { ComponentChildren, FunctionComponent } from "preact";
import { useErrorBoundary, useState } from "preact/hooks";
import { CodeTab, Bands } from "./code/CodeTab";
import { PassesTab } from "./code/PassesTab";
import { SourcePane } from "./code/SourcePane";
import { CompareTab } from "./cost/CompareTab";
import { CostTab } from "./cost/CostTab";
import { Findings } from "./Findings";
import { MemoryTab } from "./memory/MemoryTab";
import { Choices, Empty, Prose } from "./parts";
import { useAnswer, useInspector } from "./state";
import { ThreadsTab } from "./threads/ThreadsTab";
import { Toolbar } from "./Toolbar";
import type { Tab } from "./types";

const TABS: Record<Tab, [title: string, hint: string]> = {
  code: ["Code", "What the kernel compiles to"],
  passes: ["Passes", "How the compiler changes it, step by step"],
  threads: ["Threads", "Step through a warp"],
  memory: ["Memory", "The arrays, and who wrote each element"],
  cost: ["Cost", "Memory traffic against the ideal"],
  compare: ["Compare", "This run against the previous one"],
};
const SIGNS = { plain: "i", good: "✓", warning: "!", error: "✕" };

export function App() {
  const { view, tab, set } = useInspector();
  const costs = useAnswer("costs", view.run?.replayable ? {} : null);
  const Details: FunctionComponent<{ costs: typeof costs }> = {
    code: CodeTab,
    passes: PassesTab,
    threads: ThreadsTab,
    memory: MemoryTab,
    cost: CostTab,
    compare: CompareTab,
  }[tab];
  const [editing, setEditing] = useState(false);
  const obstacle = useObstacle();

  // JupyterLab would otherwise take keys as commands for the notebook.
  return (
    <div class="bgc-inspector" data-lm-suppress-shortcuts="true">
      <Toolbar />
      <div class="bgc-verdict" data-tone={view.tone}>
        <span class="bgc-sign" aria-hidden="true">
          {SIGNS[view.tone]}
        </span>
        <span role="status">
          <Prose text={view.verdict} />
        </span>
      </div>
      {!editing && <Findings />}
      <div class="bgc-tabs">
        <Choices
          kind="tab"
          label="Views"
          value={tab}
          options={Object.entries(TABS).map(([id, texts]) => [id as Tab, ...texts])}
          choose={(tab) => set({ tab })}
        />
        <span class="bgc-facts">{view.code?.facts.join(" · ")}</span>
      </div>
      <div role="tabpanel" aria-label={TABS[tab][0]} data-tab={tab} data-stale={view.stale}>
        <div class="bgc-stage">
          <SourcePane
            editing={editing}
            setEditing={setEditing}
            costs={costs.waiting ? undefined : costs.value}
          />
          <Guard key={tab}>
            {obstacle ? <Empty text={obstacle} /> : <Details costs={costs} />}
          </Guard>
        </div>
        {/* Findings that came and went above the editor would move it under the cursor. */}
        {editing && <Findings />}
        {tab === "code" && <Bands />}
      </div>
    </div>
  );
}

/** Why the chosen tab has nothing to show, if so. */
function useObstacle(): string | null {
  const { view, tab, kernel } = useInspector();
  if (tab === "code") return view.code ? null : view.noCode;
  if (view.stale || (!view.code && (tab === "passes" || !view.run))) return view.noCode;
  if (tab === "passes" || view.run?.replayable) return null;
  return view.run
    ? "No copy of this launch's inputs was kept: they were too large, or it was not among the " +
        "first launches of its cell. Launch it again with smaller arrays."
    : `Launch the kernel, as in \`${kernel}[grid, block](…)\`, and this view will show what it did.`;
}

/** A fault in one view leaves the others working. */
function Guard({ children }: { children: ComponentChildren }) {
  const [error] = useErrorBoundary(console.error);
  return error ? <Empty text={`This view failed with ${error}`} /> : <>{children}</>;
}
