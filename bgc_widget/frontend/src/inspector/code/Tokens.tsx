import type { Token } from "./tokenize";

type Columns = [start: number, end: number];

export function Tokens({ tokens, mark }: { tokens: Token[]; mark?: Columns }) {
  if (!mark) return <>{tokens.map(styled)}</>;
  const [start, end] = mark;
  return (
    <>
      {between(tokens, 0, start).map(styled)}
      <mark>{between(tokens, start, end).map(styled)}</mark>
      {between(tokens, end, Infinity).map(styled)}
    </>
  );
}

/** A long line wraps under its own indentation. */
export function CodeLine({ tokens, mark }: { tokens: Token[]; mark?: Columns }) {
  const indent = /^ */.exec(tokens[0]?.[1] ?? "")![0].length;
  return (
    <span class="bgc-text" style={{ "--bgc-indent": `${indent}ch` }}>
      <Tokens tokens={tokens} mark={mark} />
    </span>
  );
}

const styled = ([style, text]: Token) =>
  style ? <span class={`bgc-${style}`}>{text}</span> : text;

function between(tokens: Token[], start: number, end: number): Token[] {
  let column = 0;
  return tokens.flatMap(([style, text]): Token[] => {
    const part = text.slice(Math.max(start - column, 0), Math.max(end - column, 0));
    column += text.length;
    return part ? [[style, part]] : [];
  });
}
