// Colours CUDA, the IR and WGSL, which are alike enough to share one set of rules.

export type Token = [style: string, text: string];

const words = (list: string) => `\\b(?:${list.trim().split(/\s+/).join("|")})\\b`;

/** The first that matches counts. Each is a class of styles/code.css. */
const RULES = {
  comment: String.raw`//.*|/\*[^]*?(?:\*/|$)`,
  literal: String.raw`"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|(?<![\w%.])\.?\d(?:[eE][+-]|[\w.])*|${words(
    "true false null nullptr",
  )}`,
  builtin: words(`threadIdx blockIdx blockDim gridDim warpSize barrier workgroupBarrier
    storageBarrier __sync\\w+ __\\w+_sync atomic[A-Z]\\w*`),
  keyword: String.raw`[#@]\w+|${words(`__[a-z_]+__ break case class const constexpr continue
    continuing default do else enum extern fn for goto if inline kernel let loop namespace
    operator return shared sizeof static struct switch template typedef typename union using var
    volatile while \\w+_cast`)}`,
  type: words(`void bool auto signed unsigned half2? dim3 size_t u?int\\d+_t [iuf](?:8|16|32|64)
    (?:u?(?:char|short|int|long)|float|double)[1-4]? vec[234] array atomic ptr`),
};
const STYLES = Object.keys(RULES);
const TOKEN = new RegExp(
  Object.values(RULES)
    .map((rule) => `(${rule})`)
    .join("|"),
  "g",
);

export function* styledRanges(text: string): Generator<[style: string, from: number, to: number]> {
  for (const match of text.matchAll(TOKEN)) {
    const style = STYLES[match.slice(1).findIndex(Boolean)]!;
    yield [style, match.index, match.index + match[0].length];
  }
}

/** One list for each line of `text`, whose tokens together spell that line. */
export function tokenize(text: string): Token[][] {
  const lines: Token[][] = [[]];
  function add(style: string, part: string) {
    part.split("\n").forEach((word, index) => {
      if (index > 0) lines.push([]);
      if (word) lines.at(-1)!.push([style, word]);
    });
  }
  let done = 0;
  for (const [style, from, to] of styledRanges(text)) {
    add("", text.slice(done, from));
    add(style, text.slice(from, to));
    done = to;
  }
  add("", text.slice(done));
  return lines;
}
