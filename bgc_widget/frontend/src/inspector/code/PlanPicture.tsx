// Steps run from left to right. Below them each buffer has a track, which they read and write.
import type { PlanGraph } from "../types";

const LABELS = 150;
const NODE = { width: 132, height: 42, pitch: 172 };
const FRAME = { title: 22, margin: 8 };
const TRACK = 22;
const LONGEST_TEXT = 20;

const clipped = (text: string) =>
  text.length > LONGEST_TEXT ? `${text.slice(0, LONGEST_TEXT - 1)}…` : text;

export function PlanPicture({ graph: { buffers, nodes, frames } }: { graph: PlanGraph }) {
  const levels = Math.max(0, ...frames.map(({ depth }) => depth + 1));
  const top = 10 + levels * FRAME.title;
  const bottom = top + NODE.height;
  const left = (node: number) => LABELS + 20 + node * NODE.pitch;
  const track = (buffer: number) => bottom + levels * FRAME.margin + 20 + buffer * TRACK;
  const width = left(nodes.length);
  const label = `The steps of the plan: ${nodes.map(({ title }) => title).join(", ")}`;

  return (
    <div class="bgc-graph" tabindex={0}>
      <svg role="img" aria-label={label} width={width} height={track(buffers.length) - 6}>
        {frames.map(({ title, first, last, depth, loops }) => {
          const margin = Math.min((levels - depth) * FRAME.margin, 18);
          const [x, y] = [left(first) - margin, 8 + depth * FRAME.title];
          return (
            <g class={loops ? "bgc-frame bgc-loop" : "bgc-frame"}>
              <rect
                {...{ x, y, rx: 7 }}
                width={left(last) + NODE.width + margin - x}
                height={bottom + margin - y}
              />
              <text x={x + 8} y={y + 15}>
                {loops ? `↻ ${title}` : title}
              </text>
            </g>
          );
        })}
        {buffers.map(({ name, detail }, index) => (
          <g class="bgc-track" transform={`translate(0 ${track(index)})`}>
            <text x={LABELS} dy="0.33em">
              <tspan>{clipped(name)}</tspan> {detail}
            </text>
            <line x1={LABELS + 8} x2={width - 20} />
          </g>
        ))}
        {nodes.map(({ title, detail, reads, writes }, index) => {
          const touched = [...new Set([...reads, ...writes])];
          const middle = NODE.width / 2;
          return (
            <g class="bgc-node" transform={`translate(${left(index)} 0)`}>
              <title>{`${title}: ${detail}`}</title>
              {index > 0 && (
                <path
                  d={`M${NODE.width - NODE.pitch} ${top + NODE.height / 2}H-1m-6 -4l6 4l-6 4`}
                />
              )}
              <path d={`M${middle} ${bottom}V${Math.max(bottom, ...touched.map(track))}`} />
              <rect y={top} width={NODE.width} height={NODE.height} rx={6} />
              <text x={middle} y={top + 17} class="bgc-strong">
                {clipped(title)}
              </text>
              <text x={middle} y={top + 33}>
                {clipped(detail)}
              </text>
              {touched.map((buffer) => (
                <circle
                  class={writes.includes(buffer) ? "bgc-writes" : ""}
                  {...{ cx: middle, cy: track(buffer), r: 4.5 }}
                />
              ))}
            </g>
          );
        })}
        <g class="bgc-node" transform={`translate(24 ${top + 12})`}>
          <circle r={4.5} />
          <circle r={4.5} cy={18} class="bgc-writes" />
        </g>
        <text x={35} y={top + 16}>
          reads
        </text>
        <text x={35} y={top + 34}>
          writes
        </text>
      </svg>
    </div>
  );
}
