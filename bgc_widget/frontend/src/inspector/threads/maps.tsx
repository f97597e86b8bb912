// The blocks of the grid and the threads of a block, as cells to zoom into.
import { useRef } from "preact/hooks";
import { counted, grouped, Numbers, onArrows, onKeys, range } from "../parts";
import { useInspector } from "../state";
import type { Dim3, Moment } from "../types";
import { flat, LANES, named, shape, unflat, used, volume } from "./geometry";
import { moveTo } from "./trace";

const GRID_PAGE = { columns: 32, rows: 16 };

export function GridMap() {
  const inspector = useInspector();
  const { view, block_idx, thread_idx, set } = inspector;
  const { grid, block } = view.run!;
  const select = (to: Dim3) => moveTo(inspector, to, thread_idx);
  const inside = (at: number[]) => grid.map((size, axis) => Math.min(at[axis] ?? 0, size - 1));
  return (
    <div class="bgc-sheet">
      <div class="bgc-lead">
        <p>
          The grid has {shape(grid)} block{volume(grid) > 1 && "s"}, with{" "}
          {counted(volume(grid) * volume(block), "thread")} in all. Choose a block to zoom in.
        </p>
        <Numbers
          label="blockIdx"
          hint="The block to go to"
          value={used(block_idx, grid)}
          most={used(grid, grid).length}
          submit={(at) => select(inside(at) as Dim3)}
        />
      </div>
      <Cells
        noun="Block"
        size={grid}
        page={GRID_PAGE}
        selected={block_idx}
        faulty={useWitnesses().map((witness) => witness.block)}
        select={select}
        enter={() => set({ zoom: "block" })}
      />
    </div>
  );
}

export function BlockMap() {
  const inspector = useInspector();
  const { view, block_idx, thread_idx, set } = inspector;
  const { block } = view.run!;
  const warps = Math.ceil(volume(block) / LANES);
  const here = useWitnesses().filter((witness) => `${witness.block}` === `${block_idx}`);
  return (
    <div class="bgc-sheet">
      <p>
        A block has {shape(block)} thread{volume(block) > 1 && "s"}, which run as{" "}
        {counted(warps, "warp")} of 32 lanes. Choose a thread to step through its warp.
      </p>
      <Cells
        noun="Thread"
        size={block}
        page={{ columns: 64, rows: 64 }}
        selected={thread_idx}
        faulty={here.map((witness) => witness.thread)}
        group={LANES}
        select={(to) => moveTo(inspector, block_idx, to)}
        enter={() => set({ zoom: "warp" })}
      />
    </div>
  );
}

function useWitnesses(): Moment[] {
  return useInspector().view.findings.flatMap((finding) => finding.witnesses);
}

interface CellsProps {
  noun: string;
  size: Dim3;
  /** The most that are drawn: those around the selected one. */
  page: { columns: number; rows: number };
  selected: Dim3;
  faulty: Dim3[];
  /** How many in a row belong together. */
  group?: number;
  select(at: Dim3): void;
  enter(): void;
}

/** One dimension is folded into rows of 32. With three, the planes lie one below another. */
function Cells({ noun, size, page, selected, faulty, group, select, enter }: CellsProps) {
  const count = volume(size);
  const folded = size[0] === count;
  const width = folded ? Math.min(count, LANES) : size[0];
  const at = flat(selected, size);
  const left = (at % width) - ((at % width) % page.columns);
  const top = Math.floor(at / width / page.rows) * page.rows;
  const columns = Math.min(width - left, page.columns);
  const rows = Math.min(Math.ceil(count / width) - top, page.rows);
  const bad = new Set(faulty.map((each) => flat(each, size)));
  const groupOf = (index: number) => (group ? Math.floor(index / group) : NaN);

  // Zooming in by keyboard removes what had the focus.
  const box = useRef<HTMLDivElement>(null);
  const zoomIn = () => {
    box.current!.closest("section")!.querySelector<HTMLElement>("[aria-checked=true] + *")!.focus();
    enter();
  };

  function cell(index: number) {
    if (index >= count) return <span />;
    const place = unflat(index, size);
    const name = `${noun} ${named(place, size)}${group ? `, warp ${groupOf(index)}` : ""}`;
    return (
      <span
        role="option"
        title={name}
        aria-selected={index === at}
        data-tone={bad.has(index) ? "error" : undefined}
        data-stripe={groupOf(index) === groupOf(at) ? "chosen" : groupOf(index) % 2 ? "odd" : ""}
        onClick={() => (select(place), zoomIn())}
      />
    );
  }

  function rowName(row: number) {
    const [x, y, z] = unflat(row * width, size);
    return folded ? grouped(x) : size[2] > 1 ? `${y}, ${z}` : y;
  }

  const move = (index: number) => select(unflat(index, size));
  return (
    <>
      <div
        ref={box}
        class="bgc-cells"
        role="listbox"
        tabindex={0}
        aria-label={`${noun}s`}
        style={{
          "--bgc-columns": columns,
          "--bgc-cell": `${Math.max(rows, columns) > 8 ? 20 : 36}px`,
        }}
        onKeyDown={onKeys({ ...onArrows(at, width, count, move), Enter: zoomIn })}
      >
        <small>{folded ? "" : size[2] > 1 ? "y, z \\ x" : "y \\ x"}</small>
        {range(columns).map((column) => (
          <small class="bgc-column">{(columns <= 16 || column % 4 === 0) && left + column}</small>
        ))}
        {range(rows).map((row) => (
          <>
            <small>{rowName(top + row)}</small>
            {range(columns).map((column) => cell((top + row) * width + left + column))}
          </>
        ))}
      </div>
      <p class="bgc-legend">
        <span>
          <span class="bgc-key bgc-picked" /> {noun.toLowerCase()} {named(selected, size)}
        </span>
        {bad.size > 0 && (
          <span>
            <span class="bgc-key" data-tone="error" /> named in a finding
          </span>
        )}
        {rows * columns < count && (
          <span>Showing part of {grouped(count)}: the arrow keys go further.</span>
        )}
      </p>
    </>
  );
}
