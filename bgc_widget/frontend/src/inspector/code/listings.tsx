// Code, diffs and entries, each as a linked list.
import { useMemo } from "preact/hooks";
import { Prose } from "../parts";
import type { DiffRow, Entry, Listing, Place } from "../types";
import { LinkedList, type Row } from "./LinkedList";
import { tokenize } from "./tokenize";
import { CodeLine } from "./Tokens";

const LINES_LISTED = 3;
const SIGNS = { same: "", added: "+", removed: "−", gap: "⋯" };

const linkedTo = (place: Place | null | undefined) => ({ lines: place ? [place[0]] : [], place });

export function CodeList({ label, listing }: { label: string; listing: Listing }) {
  const rows = useMemo(
    () =>
      tokenize(listing.text).map((tokens, index): Row => ({
        ...linkedTo(listing.places[index]),
        class: "bgc-code",
        content: <CodeLine tokens={tokens} />,
      })),
    [listing],
  );
  return <LinkedList label={label} rows={rows} />;
}

export function DiffList({ label, diff }: { label: string; diff: DiffRow[] }) {
  const rows = useMemo(
    () =>
      diff.map(({ change, text, place }): Row => ({
        ...linkedTo(place),
        class: `bgc-code bgc-${change}`,
        content: (
          <>
            <span class="bgc-change">{SIGNS[change]}</span>
            <CodeLine tokens={change === "gap" ? [["", text]] : tokenize(text)[0]!} />
          </>
        ),
      })),
    [diff],
  );
  return <LinkedList label={label} rows={rows} />;
}

export function EntryList({ label, entries }: { label: string; entries: Entry[] }) {
  const rows = entries.map(({ tag, tone, title, detail, lines }): Row => ({
    lines,
    class: "bgc-entry",
    content: (
      <>
        <span class="bgc-tag" data-tone={tone}>
          {tag}
        </span>
        <span class="bgc-says">
          <span class="bgc-title">
            <Prose text={title} />
          </span>{" "}
          <span class="bgc-detail">
            <Prose text={detail} />
          </span>
        </span>
        <span class="bgc-where">{where(lines)}</span>
      </>
    ),
  }));
  return <LinkedList label={label} rows={rows} />;
}

function where(lines: number[]): string {
  const more = lines.length > LINES_LISTED ? ", …" : "";
  const listed = lines.slice(0, LINES_LISTED).join(", ");
  return listed && `${lines.length > 1 ? "lines" : "line"} ${listed}${more}`;
}
