import type { RenderProps } from "@anywidget/types";
import { element } from "./dom";
import { linkedList } from "./linked-list";
import { follow, type Model, type Traits, type View } from "./model";
import { entryRow, renderPane } from "./panes";
import { renderToolbar } from "./toolbar";

function renderSummary(view: View): HTMLElement {
  return element(
    "div",
    { class: "bgc-summary", "data-tone": view.tone },
    element("span", { class: "bgc-verdict", role: "status" }, view.verdict),
    ...view.facts.map((fact) => element("span", { class: "bgc-fact" }, fact)),
  );
}

function renderView(model: Model, view: View, signal: AbortSignal): HTMLElement[] {
  const findings = linkedList(model, "Findings", view.findings.map(entryRow), signal);
  findings.classList.add("bgc-findings");
  findings.hidden = view.findings.length === 0;
  const panes = view.panes.map((pane) => renderPane(model, pane, signal));
  return [
    renderSummary(view),
    findings,
    element("div", { class: "bgc-band bgc-listings" }, ...panes.slice(0, 3)),
    element("div", { class: "bgc-band" }, ...panes.slice(3)),
  ];
}

function render({ model, el }: RenderProps<Traits>) {
  const whole = new AbortController();
  let current = new AbortController();
  const body = element("div", {});
  follow(model, "view", whole.signal, (view) => {
    current.abort();
    current = new AbortController();
    body.replaceChildren(...renderView(model, view, current.signal));
  });
  el.append(element("div", { class: "bgc-inspector" }, renderToolbar(model, whole.signal), body));
  return () => {
    current.abort();
    whole.abort();
  };
}

export default { render };
