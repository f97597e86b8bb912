import { useState } from "preact/hooks";
import { Tokens } from "./code/Tokens";
import { tokenize } from "./code/tokenize";
import { Prose } from "./parts";
import { selecting, useInspector, visiting } from "./state";
import type { Finding, Moment, Place } from "./types";

/** The most characters that a quote has before its mark. */
const LEAD = 28;

/** One finding is open at a time, so that a kernel with many does not push the views away. */
export function Findings() {
  const { view, set } = useInspector();
  const [opened, setOpened] = useState({ view: view.id, index: 0 });
  const open = opened.view === view.id ? opened.index : 0;
  if (view.findings.length === 0) return null;

  function choose({ witnesses: [first], place }: Finding, index: number) {
    setOpened({ view: view.id, index });
    set(first ? visiting(first) : selecting(place));
  }

  return (
    <ul class="bgc-findings" aria-label="Findings">
      {view.findings.map((finding, index) => (
        <li data-tone={finding.tone}>
          <button
            class="bgc-finding"
            aria-expanded={index === open}
            onClick={() => choose(finding, index)}
          >
            <span class="bgc-tag">{finding.code}</span>
            <span class="bgc-says">
              <Prose text={finding.message} />
            </span>
            <span class="bgc-where">{finding.place && `line ${finding.place[0]}`}</span>
          </button>
          {index === open && <Evidence finding={finding} />}
        </li>
      ))}
    </ul>
  );
}

function Evidence({ finding: { witnesses, labels, hint } }: { finding: Finding }) {
  const { set } = useInspector();
  return (
    <>
      <div class="bgc-cards">
        {witnesses.map((moment) => (
          <MomentCard moment={moment} />
        ))}
        {labels.map(({ place, says }) => (
          <div class="bgc-card">
            <Quote place={place} says={says} choose={() => set(selecting(place))} />
          </div>
        ))}
      </div>
      {hint && (
        <p class="bgc-hint">
          <Prose text={hint} />
        </p>
      )}
    </>
  );
}

export function MomentCard({ moment }: { moment: Moment }) {
  const { view, line, block_idx, thread_idx, set } = useInspector();
  const selected =
    line === moment.place?.[0] &&
    `${[block_idx, thread_idx]}` === `${[moment.block, moment.thread]}`;
  return (
    <div class="bgc-card" aria-current={selected}>
      <Quote place={moment.place} says={moment.says} choose={() => set(visiting(moment))} />
      {view.run?.replayable && (
        <button
          class="bgc-link"
          onClick={() => set({ ...visiting(moment), tab: "threads", zoom: "warp" })}
        >
          Step here
        </button>
      )}
    </div>
  );
}

function Quote({ place, says, choose }: { place: Place | null; says: string; choose(): void }) {
  const { view } = useInspector();
  const text = (place && view.source.text.split("\n")[place[0] - 1]) ?? "";
  const indent = text.length - text.trimStart().length;
  // Of a long line, the part that matters.
  const far = place !== null && place[1] - indent > LEAD;
  const start = far ? place[1] - LEAD / 2 : indent;
  return (
    <button class="bgc-quote" onClick={choose}>
      <span>
        <Prose text={says} />
      </span>
      {place && (
        <span class="bgc-code">
          <span class="bgc-number">{place[0]}</span>
          <span class="bgc-clipped">
            {far && "…"}
            <Tokens
              tokens={tokenize(text.slice(start))[0]!}
              mark={[place[1] - start, place[2] - start]}
            />
          </span>
        </span>
      )}
    </button>
  );
}
