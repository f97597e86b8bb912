import { element } from "./dom";
import { change, follow, type Model, type Pane } from "./model";

const LIMITS = { adapter: "this adapter", baseline: "WebGPU baseline", compat: "WebGPU compat" };

function field(label: string, control: HTMLElement): HTMLElement {
  control.ariaLabel = label;
  return element("label", { class: "bgc-field" }, label, control);
}

function picker(
  model: Model,
  name: "kernel" | "limits",
  options: [value: string, text: string][],
  signal: AbortSignal,
): HTMLElement {
  const choices = options.map(([value, text]) => element("option", { value }, text));
  const select = element("select", { class: `bgc-${name}` }, ...choices);
  select.addEventListener("change", () => change(model, name, select.value));
  follow(model, name, signal, (value) => (select.value = value));
  return select;
}

function blockInput(model: Model, signal: AbortSignal): HTMLElement {
  const input = element("input", {
    size: "9",
    required: "",
    pattern: String.raw`\s*[1-9]\d{0,3}(\s*[,x×]\s*[1-9]\d{0,3}){0,2}\s*`,
    title: "Threads in a block, such as 256 or 16, 16",
  });
  const submit = () => {
    if (!input.reportValidity()) return;
    const [x = 1, y = 1, z = 1] = input.value.split(/[,x×]/).map(Number);
    change(model, "block", [x, y, z]);
  };
  input.addEventListener("change", submit);
  // In JupyterLab, Enter does not lead to a change event.
  input.addEventListener("keydown", (event) => event.key === "Enter" && submit());
  follow(model, "block", signal, (block) => (input.value = block.join(", ")));
  return input;
}

function paneToggle(model: Model, pane: Pane, signal: AbortSignal): HTMLElement {
  const button = element("button", { type: "button" }, pane.title);
  button.addEventListener("click", () => {
    const hidden = model.get("hidden");
    const others = hidden.filter((id) => id !== pane.id);
    change(model, "hidden", hidden.includes(pane.id) ? others : [...others, pane.id]);
  });
  follow(model, "hidden", signal, (hidden) => {
    button.ariaPressed = String(!hidden.includes(pane.id));
  });
  return button;
}

/** Outlives the views that it asks for, so that its controls keep the focus. */
export function renderToolbar(model: Model, signal: AbortSignal): HTMLElement {
  const kernels = model.get("kernels").map((name): [string, string] => [name, name]);
  const toggles = model.get("view").panes.map((pane) => paneToggle(model, pane, signal));
  return element(
    "div",
    { class: "bgc-toolbar", "data-lm-suppress-shortcuts": "true" },
    field("Kernel", picker(model, "kernel", kernels, signal)),
    field("Block", blockInput(model, signal)),
    field("Target", picker(model, "limits", Object.entries(LIMITS), signal)),
    element("div", { class: "bgc-toggles", role: "group", "aria-label": "Panes" }, ...toggles),
  );
}
