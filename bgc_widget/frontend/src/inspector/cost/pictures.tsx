// One request of one warp: which sector or bank each lane goes to.
import type { ComponentChildren } from "preact";
import { counted, range } from "../parts";
import { LANES } from "../threads/geometry";
import type { AccessCost } from "../types";

type Sample = AccessCost["sample"];

const [LEFT, PITCH, LANE_HEIGHT, TARGETS] = [52, 20, 18, 76];
const WIDTH = LANES * PITCH;
const [SECTOR_BYTES, BANKS, WORD_BYTES] = [32, 32, 4];
const WIDEST_SECTOR = 160;

const middle = (column: number) => LEFT + (column + 0.5) * PITCH;

function activeLanes({ offsets, units }: Sample) {
  return offsets.flatMap((offset, lane) =>
    offset === null ? [] : [{ lane, offset, unit: units[lane]! }],
  );
}

interface FrameProps {
  sample: Sample;
  noun: string;
  height: number;
  target(lane: { offset: number; unit: number }): number;
  children: ComponentChildren;
}

/** The row of lanes, with a wire from each to its `target` among the `children` below. */
function Frame({ sample, noun, height, target, children }: FrameProps) {
  const bend = (LANE_HEIGHT + TARGETS) / 2;
  return (
    <div class="bgc-wiring">
      <svg
        role="img"
        aria-label={`Lanes and their ${noun}s`}
        viewBox={`0 0 ${LEFT + WIDTH} ${height}`}
      >
        <text class="bgc-axis" y={13}>
          lane
        </text>
        <text class="bgc-axis" y={TARGETS + 13}>
          {noun}
        </text>
        {activeLanes(sample).map((each) => {
          const [from, to] = [middle(each.lane), target(each)];
          const d = `M${from} ${LANE_HEIGHT}C${from} ${bend} ${to} ${bend} ${to} ${TARGETS}`;
          return <path class="bgc-wire" d={d} />;
        })}
        {sample.offsets.map((offset, lane) => (
          <g class={offset === null ? "bgc-box" : "bgc-box bgc-busy"}>
            <title>{offset === null ? "idle" : `byte ${offset} of ${sample.array}`}</title>
            <rect x={LEFT + lane * PITCH + 1} width={PITCH - 2} height={LANE_HEIGHT} rx={3} />
            <text x={middle(lane)} y={13}>
              {lane}
            </text>
          </g>
        ))}
        {children}
      </svg>
    </div>
  );
}

export function SectorPicture({ sample }: { sample: Sample }) {
  const lanes = activeLanes(sample);
  const sectors = [...new Set(lanes.map(({ unit }) => unit))].sort((a, b) => a - b);
  const pitch = Math.min(WIDTH / sectors.length, WIDEST_SECTOR);
  const byte = (pitch - 4) / SECTOR_BYTES;
  const start = (sector: number) =>
    LEFT + (WIDTH - pitch * sectors.length) / 2 + sectors.indexOf(sector) * pitch + 2;
  const place = ({ offset, unit }: { offset: number; unit: number }) =>
    start(unit) + (offset & (SECTOR_BYTES - 1)) * byte;
  const used = new Set(lanes.map(({ offset }) => offset)).size * sample.width;
  const labelEvery = Math.ceil(((`${sectors.at(-1)}`.length + 1) * 6.5) / pitch);

  return (
    <>
      <Frame
        sample={sample}
        noun="sector"
        height={TARGETS + 38}
        target={(lane) => place(lane) + (sample.width * byte) / 2}
      >
        {sectors.map((sector, index) => (
          <g class="bgc-sector">
            <rect x={start(sector)} y={TARGETS} width={pitch - 4} height={20} />
            <text x={start(sector) + pitch / 2 - 2} y={TARGETS + 34}>
              {index % labelEvery === 0 && sector}
            </text>
          </g>
        ))}
        {lanes.map((lane) => (
          <rect
            class="bgc-used"
            x={place(lane)}
            y={TARGETS}
            width={sample.width * byte}
            height={20}
          />
        ))}
      </Frame>
      <p class="bgc-legend">
        <span>
          <span class="bgc-key bgc-used" /> {counted(used, "byte")} used
        </span>
        <span>
          <span class="bgc-key bgc-wasted" />{" "}
          {counted(sectors.length * SECTOR_BYTES - used, "byte")} moved for nothing
        </span>
        <span>Global memory moves whole sectors of 32 bytes.</span>
      </p>
    </>
  );
}

export function BankPicture({ sample }: { sample: Sample }) {
  // For each bank, the lanes that want each of its words.
  const banks = range(BANKS).map(() => new Map<number, number[]>());
  for (const { lane, offset, unit } of activeLanes(sample))
    for (const part of range(Math.ceil(sample.width / WORD_BYTES))) {
      const words = banks[(unit + part) % BANKS]!;
      const word = Math.floor(offset / WORD_BYTES) + part;
      words.set(word, [...(words.get(word) ?? []), lane]);
    }
  const depth = Math.max(...banks.map((words) => words.size));
  const level = Math.min(16, 128 / depth);
  const top = TARGETS + LANE_HEIGHT + 3;

  return (
    <>
      <Frame
        sample={sample}
        noun="bank"
        height={top + depth * level}
        target={({ unit }) => middle(unit)}
      >
        <text class="bgc-axis" y={top + 11}>
          words
        </text>
        {banks.map((words, bank) => (
          <g class="bgc-box" transform={`translate(${LEFT + bank * PITCH + 1} 0)`}>
            <rect y={TARGETS} width={PITCH - 2} height={LANE_HEIGHT} rx={3} />
            <text x={PITCH / 2 - 1} y={TARGETS + 13}>
              {bank}
            </text>
            {[...words].map(([word, lanes], turn) => (
              <rect
                class={turn < sample.ideal ? "bgc-used" : "bgc-conflict"}
                {...{ y: top + turn * level, width: PITCH - 2, height: level - 1 }}
              >
                <title>{`word ${word} of ${sample.array}, for lane ${lanes.join(", ")}`}</title>
              </rect>
            ))}
          </g>
        ))}
      </Frame>
      <p class="bgc-legend">
        <span>
          <span class="bgc-key bgc-used" /> served at once
        </span>
        <span>
          <span class="bgc-key bgc-conflict" /> waits its turn
        </span>
        <span>Each of the 32 banks serves one 4-byte word in a wavefront.</span>
      </p>
    </>
  );
}
