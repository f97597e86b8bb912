// What the modules of bgc_widget/views send.

export type Tone = "plain" | "good" | "warning" | "error";
export type Dim3 = [x: number, y: number, z: number];
export type Tab = "code" | "passes" | "threads" | "memory" | "cost" | "compare";
export type Zoom = "grid" | "block" | "warp" | "thread";

/** Part of one line of the source. Lines count from 1, and columns from 0. */
export type Place = [line: number, start: number, end: number];

export interface Listing {
  text: string;
  places: (Place | null)[];
  note: string;
}

export interface Source {
  name: string;
  text: string;
}

export interface Entry {
  tag: string;
  tone: Tone;
  title: string;
  detail: string;
  lines: number[];
}

/** Where to open a trace: the first or `last` step on `line` that touches the byte at `offset`. */
export interface Goal {
  line: number;
  offset: number | null;
  last: boolean;
}

/** A thread, at the moment when it does something. */
export interface Moment {
  place: Place | null;
  block: Dim3;
  thread: Dim3;
  goal: Goal | null;
  step?: number | null;
  says: string;
}

export interface Finding {
  code: string;
  tone: Tone;
  message: string;
  hint: string;
  place: Place | null;
  labels: { place: Place; says: string }[];
  witnesses: Moment[];
}

export interface PlanGraph {
  buffers: { name: string; detail: string }[];
  nodes: { title: string; detail: string; reads: number[]; writes: number[] }[];
  frames: { title: string; first: number; last: number; depth: number; loops: boolean }[];
  note: string;
}

export interface Code {
  /** Where the kernel begins in the source. */
  line: number;
  facts: string[];
  ir: Listing;
  wgsl: Listing;
  bindings: Entry[];
  features: Entry[];
  target: string;
  graph: PlanGraph | null;
}

export interface Choice {
  id: number;
  label: string;
}

export interface View {
  id: number;
  verdict: string;
  tone: Tone;
  kernels: string[];
  runs: Choice[];
  run: { grid: Dim3; block: Dim3; replayable: boolean; onGpu: boolean } | null;
  findings: Finding[];
  source: Source;
  code: Code | null;
  /** Why, if `code` is null. */
  noCode: string;
  /** The source does not compile, and `code` is that of the last version that did. */
  stale: boolean;
  onlyBaseline: boolean;
}

export interface Traits {
  kernel: string;
  block: number | number[];
  limits: string;
  source: string | null;
  line: number | null;
  tab: Tab;
  zoom: Zoom;
  block_idx: Dim3;
  thread_idx: Dim3;
  step: number | null;
  array: string | null;
  element: number | null;
  _run: number | null;
  _view: View;
}

export interface DiffRow {
  change: "same" | "added" | "removed" | "gap";
  text: string;
  place: Place | null;
}

export interface Pass {
  title: string;
  added: number;
  removed: number;
}

export interface Timeline {
  lanes: number[];
  barriers: number[];
  note: string;
}

export type LaneValues = (string | null)[];

export interface LaneAccess {
  action: string;
  array: string;
  indices: LaneValues;
  elements: LaneValues;
  values: LaneValues;
}

export interface Step {
  index: number;
  place: Place | null;
  says: string;
  active: boolean[];
  idle: { lanes: number[]; who: string; why: string }[];
  variables: { name: string; values: LaneValues; fresh: boolean }[];
  condition: LaneValues | null;
  accesses: LaneAccess[];
  shared: string[];
}

export type Layer = "before" | "after" | "changed" | "expected" | "wrong";

/** Which array to show, and how. A shared array is that of one block after one step. */
export interface ArrayQuery {
  name: string;
  layer: Layer;
  field: string | null;
  columns: number | null;
  block: Dim3;
  thread: Dim3;
  step: number | null;
}

export interface ArrayInfo {
  name: string;
  shared: boolean;
  type: string;
  layers: Layer[];
  fields: string[];
  /** Whether it looks like an image in shades of gray. */
  gray: boolean;
}

/** It comes with `width` × `height` pixels of RGBA, which may be fewer than the elements. */
export interface Picture {
  count: number;
  rows: number;
  columns: number;
  width: number;
  height: number;
  channels: number;
  scale: { low: string; high: string; colors: string[] } | null;
  keys: { color: string; says: string }[];
}

export interface CloseUp {
  rows: string[];
  columns: string[];
  cells: { index: number; text: string; tone: Tone }[][];
  title: string;
  facts: [name: string, value: string, tone: Tone][];
}

export interface Inputs {
  array: string;
  rows: number;
  columns: number;
  indices: number[];
  listed: { index: number; name: string; value: string }[];
}

export interface Origin {
  writer: Moment | null;
  inputs: Inputs[];
  note: string;
}

export interface AccessCost {
  place: Place;
  code: string;
  shared: boolean;
  kind: string;
  actual: number;
  ideal: number;
  tone: Tone;
  says: string;
  sample: {
    array: string;
    width: number;
    offsets: (number | null)[];
    units: (number | null)[];
    ideal: number;
    says: string;
  };
}

export interface Costs {
  accesses: AccessCost[];
  advice: { line: number; text: string }[];
  note: string;
}

export interface Comparison {
  choices: Choice[];
  against: number | null;
  rows: { name: string; before: string; after: string; change: string; tone: Tone }[];
  diff: DiffRow[];
  note: string;
}

type InWarp = { block: Dim3; thread: Dim3 };

/** The questions that Python answers: their arguments, and then the answer. */
export interface Topics {
  editor: [{}, string];
  passes: [{}, Pass[]];
  diff: [{ index: number }, DiffRow[]];
  timeline: [InWarp, Timeline];
  step: [InWarp & { index: number | null; goal: Goal | null }, Step];
  arrays: [{}, ArrayInfo[]];
  picture: [{ query: ArrayQuery; gray: boolean }, Picture];
  close_up: [{ query: ArrayQuery; index: number }, CloseUp];
  origin: [{ query: ArrayQuery; index: number }, Origin];
  costs: [{}, Costs];
  comparison: [{ against: number | null }, Comparison];
}
