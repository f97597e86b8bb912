// The executor in a notebook's tab: a widget with no view. bgc_widget/browser.py is its other end.
import type { AnyWidget } from "@anywidget/types";
import { Executor } from "./executor";
import type { Bytes } from "./plan";

/** Every tab on the notebook gets every message, so each names the one it is for. */
type Envelope = { to: string } & (
  { kind: "work"; number: number; text: string } | { kind: "ping" } | { kind: "end" }
);

const widget: AnyWidget = {
  initialize({ model }) {
    const tab = crypto.getRandomValues(new Uint32Array(4)).join("-");
    const say = (kind: string, body: object = {}, payload?: Bytes) =>
      model.send({ kind, tab, ...body }, undefined, payload && [payload.buffer]);
    const executor = new Executor((reason) => say("lost", { reason }));
    const leave = () => {
      say("left");
      executor.fail("the page was left");
    };
    let expected = 0;

    model.on("msg:custom", async (envelope: Envelope, [data]: DataView[] = []) => {
      if (envelope.to !== tab) return;
      if (envelope.kind === "ping") return say("here");
      if (envelope.kind === "end") return executor.fail("the kernel ended it");
      // The server drops messages above its rate limit, and while the tab is disconnected.
      if (envelope.number !== expected++) return executor.fail("a message to it went missing");
      const reply = await executor.handle(JSON.parse(envelope.text), bytesOf(data));
      if (reply) say("reply", { reply: reply.body }, reply.payload);
    });
    addEventListener("pagehide", leave);
    say("hello");
    return () => {
      removeEventListener("pagehide", leave);
      executor.fail("its notebook was closed");
    };
  },
  render() {},
};

function bytesOf(data: DataView | undefined): Bytes {
  if (!data) return new Uint8Array();
  return new Uint8Array(data.buffer as ArrayBuffer, data.byteOffset, data.byteLength);
}

export default widget;
