// A list whose rows take part in the inspector's one selection: a line of the source.
import { element } from "./dom";
import { change, follow, type Linked, type Model } from "./model";

export interface Row extends Linked {
  node: HTMLElement;
}

export function linkedList(model: Model, label: string, rows: Row[], signal: AbortSignal) {
  const list = element("div", { class: "bgc-list", role: "listbox", tabindex: "0" });
  list.ariaLabel = label;
  list.ariaMultiSelectable = "true";
  // JupyterLab would otherwise take the arrow keys to move between cells.
  list.dataset.lmSuppressShortcuts = "true";

  const linked = rows.filter((row) => row.lines.length > 0);
  let cursor: Row | undefined;

  function moveCursor(row: Row | undefined) {
    cursor?.node.classList.remove("bgc-cursor");
    cursor = row;
    cursor?.node.classList.add("bgc-cursor");
    list.ariaActiveDescendantElement = cursor?.node ?? null;
  }

  /** Choosing a row again goes on to its next line. */
  function choose(row: Row | undefined) {
    const lines = row?.lines ?? [];
    const next = row === cursor ? lines.indexOf(model.get("line") ?? 0) + 1 : 0;
    moveCursor(row);
    change(model, "line", lines[next] ?? lines[0] ?? null);
  }

  function inView({ node }: Row): boolean {
    const top = node.offsetTop - list.scrollTop;
    return top >= 0 && top + node.offsetHeight <= list.clientHeight;
  }

  /** Scrolls only this list, never the page. */
  function reveal(wanted: Row[]) {
    const [first] = wanted;
    if (first && !wanted.every(inView))
      list.scrollTop = first.node.offsetTop - list.clientHeight / 3;
  }

  function selection(): Row[] {
    return linked.filter((row) => row.lines.includes(model.get("line") ?? 0));
  }

  for (const row of rows) {
    row.node.role = "option";
    list.append(row.node);
  }
  for (const row of linked) {
    row.node.dataset.lines = row.lines.join(" ");
    row.node.addEventListener("click", () => choose(row));
  }

  list.addEventListener("keydown", (event) => {
    const at = cursor ? linked.indexOf(cursor) : -1;
    const targets: Record<string, Row | undefined> = {
      ArrowDown: linked[at + 1] ?? cursor,
      ArrowUp: linked[at - 1] ?? cursor,
      Home: linked[0],
      End: linked.at(-1),
      Enter: cursor,
      Escape: undefined,
    };
    if (!(event.key in targets)) return;
    event.preventDefault();
    event.stopPropagation();
    choose(targets[event.key]);
    if (cursor) reveal([cursor]);
  });

  follow(model, "line", signal, () => {
    const selected = new Set(selection());
    for (const row of linked) row.node.ariaSelected = String(selected.has(row));
    if (cursor && selected.has(cursor)) return;
    moveCursor([...selected][0]);
    reveal([...selected]);
  });

  // A list has no size until it is attached and shown, and cannot scroll before then.
  const resizes = new ResizeObserver(() => reveal(cursor ? [cursor] : linked.slice(0, 1)));
  resizes.observe(list);
  signal.addEventListener("abort", () => resizes.disconnect());
  return list;
}
