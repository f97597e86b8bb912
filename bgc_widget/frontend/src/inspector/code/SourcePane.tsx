import { useMemo, useState } from "preact/hooks";
import { worstFirst } from "../cost/CostTab";
import { Pane } from "../parts";
import { reaching, useInspector } from "../state";
import type { AccessCost, Costs } from "../types";
import { LinkedList, type Row } from "./LinkedList";
import { SourceEditor } from "./SourceEditor";
import { tokenize } from "./tokenize";
import { CodeLine } from "./Tokens";

const MOST_ROWS = 2000;

interface Props {
  costs?: Costs;
  editing: boolean;
  setEditing(editing: boolean): void;
}

export function SourcePane({ costs, editing, setEditing }: Props) {
  const { view, source, set } = useInspector();
  const edited = source !== null;
  const gutter = costs?.accesses.length ? "gutter: memory cost, actual / ideal" : view.source.name;
  const note = editing || edited ? "a copy: the cell stays as it is" : gutter;

  // The first line of a cell is its magic, and is empty here.
  const [copied, setCopied] = useState("");
  const copy = (text: string) =>
    navigator.clipboard.writeText(text.replace(/^\n/, "")).then(() => setCopied(text));

  const tools = (
    <>
      {edited && (
        <>
          {navigator.clipboard && (
            <button onClick={() => copy(source)}>{copied === source ? "Copied" : "Copy"}</button>
          )}
          <button onClick={() => set({ source: null })}>Revert</button>
        </>
      )}
      <button onClick={() => setEditing(!editing)}>{editing ? "Done" : "Edit"}</button>
    </>
  );
  return (
    <Pane name="source" title="Source" note={note} tools={tools}>
      {editing ? <SourceEditor /> : <SourceList costs={costs?.accesses ?? []} />}
    </Pane>
  );
}

function SourceList({ costs }: { costs: AccessCost[] }) {
  const { view, line, mark, tab, set } = useInspector();
  const lines = useMemo(() => tokenize(view.source.text.trimEnd()), [view.source.text]);
  const faults = new Map(
    [...view.findings]
      .reverse()
      .flatMap(({ tone, place, witnesses }) =>
        [place, ...witnesses.map((each) => each.place)].map((each) => [each?.[0], tone]),
      ),
  );

  // Of a very long file, the part around the selection or else the kernel.
  const home = view.code?.line ?? 1;
  const around = line ?? home;
  const half = MOST_ROWS / 2;
  const page = lines.length > MOST_ROWS ? Math.floor(around / half - 0.5) * half : 0;
  const first = Math.max(
    page,
    lines.findIndex((tokens) => tokens.length > 0),
  );

  const rows = lines.slice(first, first + MOST_ROWS).map((tokens, index): Row => {
    const number = first + index + 1;
    const marked = number === line && mark?.[0] === line;
    return {
      lines: tokens.length > 0 ? [number] : [],
      class: "bgc-code",
      content: (
        <>
          {view.run?.replayable && (
            <CostBadge costs={costs.filter(({ place }) => place[0] === number)} />
          )}
          <span class="bgc-number" aria-hidden="true" data-tone={faults.get(number)}>
            {number}
          </span>
          <CodeLine tokens={tokens} mark={marked ? [mark[1], mark[2]] : undefined} />
        </>
      ),
    };
  });
  const runTo = (line: number) => set({ step: null, goal: reaching(line) });
  return (
    <LinkedList
      label="Source"
      rows={rows}
      home={home - first - 1}
      onChoose={tab === "threads" ? runTo : undefined}
    />
  );
}

/** Shows the access of a line that is furthest from its ideal. */
function CostBadge({ costs }: { costs: AccessCost[] }) {
  const { set } = useInspector();
  const [worst] = worstFirst(costs);

  function open(event: Event) {
    event.stopPropagation();
    set({ tab: "cost", line: worst!.place[0], mark: worst!.place });
  }
  return (
    <span class="bgc-gutter">
      {worst && (
        <button tabindex={-1} data-tone={worst.tone} title={worst.says} onClick={open}>
          {Math.round(worst.actual)}/{Math.round(worst.ideal)}
        </button>
      )}
    </span>
  );
}
