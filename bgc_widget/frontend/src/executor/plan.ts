// The execution plan, as compiler/bgc/plan/steps.py defines it. Bytes arrive as hex.

export interface Word {
  buffer: number;
  offset: number;
}

export interface View extends Word {
  size: number;
}

export interface PipelineSource {
  code: string;
  entry: string;
  bindings: GPUBufferBindingType[];
}

export interface Dispatch {
  op: "dispatch";
  pipeline: number;
  groups: [number, number, number];
  views: View[];
  parameters: string;
  indirect: Word | null;
  counters: { depth: number; offset: number }[];
}

export type Step =
  | Dispatch
  | { op: "copy"; source: Word; destination: Word; size: number }
  | { op: "clear"; view: View }
  | { op: "write"; destination: Word; data: string }
  | { op: "repeat"; count: number; steps: Step[] }
  | { op: "do-while"; flag: Word; steps: Step[] }
  | { op: "group"; steps: Step[] };

export type Bytes = Uint8Array<ArrayBuffer>;

export function fromHex(text: string): Bytes {
  return Uint8Array.from({ length: text.length / 2 }, (_, at) =>
    parseInt(text.slice(2 * at, 2 * at + 2), 16),
  );
}
