// One life of a device: serves the messages that compiler/bgc/gpu/link.py sends, in order.
import { catchErrors, describe, Refusal, unlessBusy } from "./errors";
import type { Bytes } from "./plan";
import { Server } from "./server";

type Command = [name: string, ...parameters: unknown[]];

export interface Message {
  commands: Command[];
  request: Command | null;
}

export interface Reply {
  body: { value: unknown } | { error: Refusal["kind"] | "lost"; message: string };
  payload?: Bytes;
}

export class Executor {
  private found?: GPUAdapter;
  private opened?: { device: GPUDevice; server: Server };
  private failure?: string;
  private queue: Promise<unknown> = Promise.resolve();
  private readonly unchecked = new Set<Promise<void>>();

  /** `onLost` hears once why the device can no longer be used. */
  constructor(private readonly onLost: (reason: string) => void = () => {}) {}

  /** Gives a reply if the message has a request. It never rejects. */
  handle(message: Message, payload: Bytes): Promise<Reply | undefined> {
    const reply = this.queue.then(() => this.serve(message, payload));
    this.queue = reply;
    return reply;
  }

  fail(reason: string): void {
    if (this.failure) return;
    this.failure = reason;
    this.opened?.device.destroy();
    this.onLost(reason);
  }

  private async serve({ commands, request }: Message, payload: Bytes): Promise<Reply | undefined> {
    let reply: Reply | undefined;
    let finish = this.opened && this.watch(this.opened.device, this.opened.server, payload);
    try {
      for (const command of commands) {
        if (this.opened?.server.recorder.crowded) await this.opened.server.wait();
        await this.perform(command);
      }
      const value = request && this.perform(request);
      // These have submitted all their work by now, so its errors can travel with their answer.
      if (request?.[0] === "read" || request?.[0] === "wait") {
        finish?.();
        finish = undefined;
      }
      reply = replyWith(await value);
    } catch (error) {
      if (error instanceof Refusal) reply = { body: { error: error.kind, message: error.message } };
      else this.fail(describe(error));
    }
    finish?.();
    if (!request) return undefined;
    // WebGPU skips work that is invalid, so nothing is sent back until all is known to have run.
    await Promise.all(this.unchecked);
    return this.failure ? { body: { error: "lost", message: this.failure } } : reply;
  }

  /** Begins a message, and returns what ends it. */
  private watch(device: GPUDevice, server: Server, payload: Bytes): () => void {
    const caught = catchErrors(device);
    server.payload = payload;
    return () => {
      try {
        server.submit();
      } catch (error) {
        this.fail(describe(error));
      }
      const check = caught()
        .catch(describe)
        .then((error) => {
          this.unchecked.delete(check);
          if (error) this.fail(error);
        });
      this.unchecked.add(check);
    };
  }

  private async perform([name, ...parameters]: Command): Promise<unknown> {
    if (this.failure) throw new Error(this.failure);
    const target: object = this.opened?.server ?? this;
    return Reflect.apply(Reflect.get(target, name), target, parameters);
  }

  protected async adapter() {
    if (!navigator.gpu) {
      const why = isSecureContext ? "" : ", which needs a page served by https or from localhost";
      throw new Refusal("unavailable", `this browser has no WebGPU${why}`);
    }
    const adapter = await unlessBusy(
      navigator.gpu.requestAdapter({ powerPreference: "high-performance" }),
    );
    if (!adapter) throw new Refusal("unavailable", "this browser's WebGPU has no adapter");
    this.found = adapter;
    const { info } = adapter;
    const limits: Record<string, unknown> = {};
    for (const name in adapter.limits) limits[name] = Reflect.get(adapter.limits, name);
    return {
      name: [info.vendor, info.architecture, info.description].filter(Boolean).join(" "),
      fallback: Boolean(info.isFallbackAdapter),
      subgroups: [info.subgroupMinSize, info.subgroupMaxSize],
      features: [...adapter.features],
      limits,
      agent: navigator.userAgent,
    };
  }

  protected async open(_: number, features: GPUFeatureName[], limits: Record<string, number>) {
    const requiredLimits = Object.fromEntries(
      Object.entries(limits).map(([name, value]) => [camelCase(name), value]),
    );
    const device = await unlessBusy(
      this.found!.requestDevice({ requiredFeatures: features, requiredLimits }),
    );
    void device.lost.then(({ message }) => this.fail(message || "the browser gave no reason"));
    this.opened = { device, server: new Server(device) };
  }
}

function replyWith(value: unknown): Reply {
  if (value instanceof Uint8Array) return { body: { value: null }, payload: value as Bytes };
  return { body: { value: value ?? null } };
}

function camelCase(name: string): string {
  return name.replace(/_(.)/g, (_, letter: string) => letter.toUpperCase());
}
