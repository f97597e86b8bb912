// A list whose rows take part in the inspector's one selection: a place in the source.
import type { ComponentChildren } from "preact";
import { useEffect, useId, useLayoutEffect, useRef, useState } from "preact/hooks";
import { onKeys } from "../parts";
import { useInspector } from "../state";
import type { Place } from "../types";

export interface Row {
  lines: number[];
  place?: Place | null;
  class: string;
  content: ComponentChildren;
}

interface Props {
  label: string;
  rows: Row[];
  /** The row to show while none is selected. */
  home?: number;
  /** Called after a row has selected its line. */
  onChoose?(line: number, index: number): void;
}

export function LinkedList({ label, rows, home = 0, onChoose }: Props) {
  const { line, set, view } = useInspector();
  const list = useRef<HTMLDivElement>(null);
  const id = useId();
  const [chosen, setChosen] = useState(-1);
  const isSelected = (row?: Row) => line !== null && row !== undefined && row.lines.includes(line);
  const cursor = isSelected(rows[chosen]) ? chosen : rows.findIndex(isSelected);
  const linked = rows.flatMap((row, index) => (row.lines.length > 0 ? [index] : []));

  /** Choosing a row again goes on to its next line. */
  function choose(index: number | undefined) {
    const row = rows[index ?? -1];
    if (!row) return;
    const next = index === chosen ? row.lines.indexOf(line ?? 0) + 1 : 0;
    const wanted = row.lines[next] ?? row.lines[0]!;
    setChosen(index!);
    set({ line: wanted, mark: row.place ?? null });
    onChoose?.(wanted, index!);
  }

  /** Scrolls only this list, never the page. */
  function reveal() {
    const box = list.current;
    const row = box?.querySelector<HTMLElement>(".bgc-cursor");
    if (!box) return;
    if (!row) {
      const start = box.children[home] as HTMLElement | undefined;
      if (start && start.offsetTop > box.clientHeight / 2 && line === null)
        box.scrollTop = start.offsetTop;
      return;
    }
    const top = row.offsetTop - box.scrollTop;
    if (top < 0 || top + row.offsetHeight > box.clientHeight)
      box.scrollTop = row.offsetTop - box.clientHeight / 3;
  }
  const latestReveal = useRef(reveal);
  latestReveal.current = reveal;
  useLayoutEffect(reveal, [cursor, view.id]);

  // A list has no size until it is attached and shown, and cannot scroll before then.
  useEffect(() => {
    const resizes = new ResizeObserver(() => latestReveal.current());
    resizes.observe(list.current!);
    return () => resizes.disconnect();
  }, []);

  const keys = onKeys({
    ArrowDown: () => choose(linked.find((index) => index > cursor)),
    ArrowUp: () => choose(linked.filter((index) => index < cursor).at(-1)),
    Home: () => choose(linked[0]),
    End: () => choose(linked.at(-1)),
    Enter: () => choose(cursor),
    Escape: () => set({ line: null, mark: null }),
  });

  return (
    <div
      ref={list}
      class="bgc-list"
      role="listbox"
      tabindex={0}
      aria-label={label}
      aria-multiselectable="true"
      aria-activedescendant={cursor < 0 ? undefined : `${id}-${cursor}`}
      onKeyDown={keys}
    >
      {rows.map((row, index) => (
        <div
          id={index === cursor ? `${id}-${index}` : undefined}
          role="option"
          class={`bgc-row ${row.class}${index === cursor ? " bgc-cursor" : ""}`}
          data-lines={row.lines.join(" ") || undefined}
          aria-selected={row.lines.length > 0 ? isSelected(row) : undefined}
          onClick={row.lines.length > 0 ? () => choose(index) : undefined}
        >
          {row.content}
        </div>
      ))}
    </div>
  );
}
