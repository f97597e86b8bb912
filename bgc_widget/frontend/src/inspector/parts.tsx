// Small pieces that every view uses.
import type { ComponentChildren } from "preact";
import type { Pending } from "./state";

export const WAITING = "Waiting for Python, which answers when no cell is running…";

/** Messages quote code in backticks. */
export function Prose({ text }: { text: string }) {
  return <>{text.split(/`([^`]+)`/).map((part, i) => (i % 2 ? <code>{part}</code> : part))}</>;
}

export function Empty({ text }: { text: string }) {
  return (
    <div class="bgc-empty">
      <p>
        <Prose text={text} />
      </p>
    </div>
  );
}

interface PaneProps {
  name: string;
  title: ComponentChildren;
  note?: string;
  tools?: ComponentChildren;
  children: ComponentChildren;
}

export function Pane({ name, title, note, tools, children }: PaneProps) {
  return (
    <section class="bgc-pane" data-pane={name}>
      <header>
        <span class="bgc-heading">{title}</span>
        <span class="bgc-note" title={note}>
          {note}
        </span>
        {tools}
      </header>
      {children}
    </section>
  );
}

interface AnsweredProps<Value> {
  answer: Pending<Value>;
  children: (value: Value) => ComponentChildren;
}

/** The last answer stays in sight, and fades if the next is slow. */
export function Answered<Value>({ answer, children }: AnsweredProps<Value>) {
  return (
    <div class="bgc-answer" aria-busy={answer.waiting}>
      {answer.value !== undefined ? (
        children(answer.value)
      ) : (
        <Empty text={answer.error ?? WAITING} />
      )}
    </div>
  );
}

/** Runs the action of the key pressed, and keeps that key from the notebook. */
export function onKeys(actions: Record<string, (event: KeyboardEvent) => void>) {
  return (event: KeyboardEvent) => {
    const action = actions[event.key];
    if (!action || event.altKey || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    event.stopPropagation();
    action(event);
  };
}

/** Arrow keys for `count` cells, laid out in rows of `columns`. */
export function onArrows(at: number, columns: number, count: number, move: (to: number) => void) {
  const to = (index: number) => () => 0 <= index && index < count && move(index);
  return {
    ArrowLeft: to(at - 1),
    ArrowRight: to(at + 1),
    ArrowUp: to(at - columns),
    ArrowDown: to(at + columns),
    Home: to(0),
    End: to(count - 1),
  };
}

interface ChoicesProps<Value> {
  kind?: "tab" | "radio";
  label: string;
  value: Value;
  options: [value: Value, text: ComponentChildren, hint?: string][];
  choose(value: Value): void;
}

/** One of a few. The group is one stop for Tab, and the arrow keys move within it. */
export function Choices<Value>(props: ChoicesProps<Value>) {
  const { kind = "radio", label, value, options, choose } = props;
  const at = options.findIndex(([each]) => each === value);

  function onKeyDown(event: KeyboardEvent) {
    const buttons = (event.currentTarget as HTMLElement).children;
    const move = (index: number) => {
      choose(options[index]![0]);
      (buttons[index] as HTMLElement).focus();
    };
    onKeys(onArrows(at, 1, options.length, move))(event);
  }

  return (
    <div role={kind === "tab" ? "tablist" : "radiogroup"} aria-label={label} onKeyDown={onKeyDown}>
      {options.map(([each, text, hint], index) => (
        <button
          role={kind}
          title={hint}
          tabindex={index === Math.max(at, 0) ? 0 : -1}
          {...{ [kind === "tab" ? "aria-selected" : "aria-checked"]: index === at }}
          onClick={() => choose(each)}
        >
          {text}
        </button>
      ))}
    </div>
  );
}

interface NumbersProps {
  label: string;
  hint: string;
  value: number[];
  most?: number;
  submit(numbers: number[]): void;
}

/** A field for up to `most` whole numbers, such as `16, 16`. */
export function Numbers({ label, hint, value, most = 1, submit }: NumbersProps) {
  const text = value.join(", ");

  function onChange(event: Event) {
    const input = event.currentTarget as HTMLInputElement;
    if (!input.reportValidity()) return;
    submit(input.value.split(/[,x×]/).map(Number));
    input.value = text; // Numbers that are out of range may change nothing.
  }

  // In JupyterLab, Enter does not lead to a change event.
  return (
    <label class="bgc-field">
      {label}
      <input
        ref={(input) => {
          if (input && input.defaultValue !== text) input.value = input.defaultValue = text;
        }}
        required
        size={Math.max(text.length, 3 + most)}
        pattern={String.raw`\s*\d{1,10}(\s*[,x×]\s*\d{1,10}){0,${most - 1}}\s*`}
        title={hint}
        onChange={onChange}
        onKeyDown={onKeys({ Enter: onChange })}
      />
    </label>
  );
}

export const range = (count: number) => Array.from({ length: count }, (_, index) => index);
export const grouped = (count: number) => count.toLocaleString("en-US");
export const counted = (count: number, noun: string) =>
  `${grouped(count)} ${noun}${count === 1 ? "" : "s"}`;
