// The executor in headless Chromium. Its frames are those of compiler/bgc/gpu/wire.py.
import { Executor, type Reply } from "./executor";

const HEADER_BYTES = 8;

function frame({ body, payload = new Uint8Array() }: Reply): Blob {
  const text = new TextEncoder().encode(JSON.stringify(body));
  return new Blob([new Uint32Array([text.length, payload.length]), text, payload]);
}

/** Each post carries the last reply, if there was one, and is answered with the next message. */
async function serve(): Promise<never> {
  const executor = new Executor();
  let reply: Reply | undefined;
  for (;;) {
    const response = await fetch(location.href, { method: "POST", body: reply && frame(reply) });
    const data = await response.arrayBuffer();
    const length = new DataView(data).getUint32(0, true);
    const text = new TextDecoder().decode(new Uint8Array(data, HEADER_BYTES, length));
    reply = await executor.handle(JSON.parse(text), new Uint8Array(data, HEADER_BYTES + length));
  }
}

Object.assign(globalThis, { serve });
