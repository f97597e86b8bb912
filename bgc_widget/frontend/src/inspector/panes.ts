import { element } from "./dom";
import { linkedList, type Row } from "./linked-list";
import { follow, type CodeRow, type Entry, type Model, type Pane } from "./model";

const HUES = [215, 150, 35, 290, 185, 5];
const LINES_LISTED = 3;

/** Gives rows from one source line one colour in every pane. */
function tint(node: HTMLElement, line: number): void {
  node.style.setProperty("--bgc-hue", String(HUES[line % HUES.length]));
}

function where(lines: number[]): string {
  const more = lines.length > LINES_LISTED ? ", …" : "";
  const listed = lines.slice(0, LINES_LISTED).join(", ");
  return listed && `${lines.length > 1 ? "lines" : "line"} ${listed}${more}`;
}

/** Diagnostics quote code in backticks. */
function withCode(text: string): (Node | string)[] {
  return text.split(/`([^`]+)`/).map((part, i) => (i % 2 ? element("code", {}, part) : part));
}

function codeRow({ number, tokens, lines }: CodeRow): Row {
  const text = element("span", { class: "bgc-text" });
  for (const [style, word] of tokens)
    text.append(style ? element("span", { class: `bgc-${style}` }, word) : word);
  // A long line wraps under its own indentation.
  text.style.setProperty("--bgc-indent", `${Math.max(text.textContent.search(/\S/), 0)}ch`);
  const gutter = element("span", { class: "bgc-number", "aria-hidden": "true" }, String(number));
  const node = element("div", { class: "bgc-row bgc-code" }, gutter, text);
  for (const line of lines) tint(node, line);
  return { node, lines };
}

export function entryRow({ tag, tone, title, detail, lines }: Entry): Row {
  const node = element(
    "div",
    { class: "bgc-row bgc-entry" },
    element("span", { class: "bgc-tag", "data-tone": tone }, tag),
    element(
      "span",
      { class: "bgc-says" },
      element("span", { class: "bgc-title" }, ...withCode(title)),
      " ",
      element("span", { class: "bgc-detail" }, ...withCode(detail)),
    ),
    element("span", { class: "bgc-where" }, where(lines)),
  );
  return { node, lines };
}

export function renderPane(model: Model, pane: Pane, signal: AbortSignal): HTMLElement {
  const rows = [...pane.code.map(codeRow), ...pane.entries.map(entryRow)];
  const section = element(
    "section",
    { class: "bgc-pane", "data-pane": pane.id },
    element(
      "header",
      {},
      element("span", { class: "bgc-heading" }, pane.title),
      element("span", { class: "bgc-note", title: pane.note }, pane.note),
    ),
    linkedList(model, pane.title, rows, signal),
  );
  follow(model, "hidden", signal, (hidden) => (section.hidden = hidden.includes(pane.id)));
  return section;
}
