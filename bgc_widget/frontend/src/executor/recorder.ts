// Gathers dispatches and copies into as few submits as their order allows.
import type { Bytes } from "./plan";

const RING_BYTES = 1 << 20;
const ALIGNMENT = 256; // The most that WebGPU may ask of a dynamic offset.
const MAX_DISPATCHES_IN_SUBMIT = 8192;
const MAX_BYTES_IN_FLIGHT = 128 << 20;
const MAX_SUBMITS_IN_FLIGHT = 256;
const MAX_MS_WITHOUT_PAUSE = 100;

export type Range = [buffer: GPUBuffer, offset: number, size: number];

/** Parameters travel in one buffer, `ring`, which is written just before each submit. */
export class Recorder {
  readonly ring: GPUBuffer;
  private readonly parameters = new Uint8Array(RING_BYTES);
  private readonly offsets = new Map<Bytes, number>();
  private used = 0;
  private dispatches = 0;
  private bytesInFlight = 0;
  private submitsInFlight = 0;
  private lastPause = 0;
  private lost = false;
  private commands?: GPUCommandEncoder;
  private pass?: GPUComputePassEncoder;
  private staging?: GPUBuffer;
  private timing?: { querySet: GPUQuerySet; passes: number };

  constructor(private readonly device: GPUDevice) {
    const usage = GPUBufferUsage.UNIFORM | GPUBufferUsage.COPY_DST;
    this.ring = device.createBuffer({ size: RING_BYTES, usage });
    void device.lost.then(() => (this.lost = true));
  }

  /** Whether to `wait` before recording more. */
  get crowded(): boolean {
    return this.bytesInFlight > MAX_BYTES_IN_FLIGHT || this.submitsInFlight > MAX_SUBMITS_IN_FLIGHT;
  }

  /** Whether to `pause` before recording more. */
  get overdue(): boolean {
    return performance.now() - this.lastPause > MAX_MS_WITHOUT_PAUSE;
  }

  /** Lets the page draw and hear the kernel. A timer would be throttled in a hidden tab. */
  async pause(): Promise<void> {
    const { port1, port2 } = new MessageChannel();
    await new Promise((resume) => {
      port1.onmessage = resume;
      port2.postMessage(null);
    });
    port1.close();
    // A lost device takes every command without complaint.
    if (this.lost) throw new Error("the device is lost");
    this.lastPause = performance.now();
  }

  /** The pass, ready for one dispatch. */
  bind(pipeline: GPUComputePipeline, group: GPUBindGroup, parameters: Bytes) {
    if (this.dispatches >= MAX_DISPATCHES_IN_SUBMIT) this.submit();
    const offsets = parameters.length ? [this.place(parameters)] : [];
    const pass = (this.pass ??= this.beginPass());
    pass.setPipeline(pipeline);
    pass.setBindGroup(0, group, offsets);
    this.dispatches++;
    return pass;
  }

  /** The command encoder, outside any pass. */
  encoder(): GPUCommandEncoder {
    this.pass?.end();
    this.pass = undefined;
    return (this.commands ??= this.device.createCommandEncoder());
  }

  write(buffer: GPUBuffer, offset: number, data: Bytes): void {
    this.submit(); // The queue's writes go ahead of commands that are not yet submitted.
    this.device.queue.writeBuffer(buffer, offset, data);
    this.bytesInFlight += data.length;
  }

  /** The bytes of the ranges, joined. */
  async read(ranges: Range[]): Promise<Bytes> {
    const staging = this.stagingFor(ranges.reduce((sum, [, , size]) => sum + size, 0));
    let total = 0;
    for (const [buffer, offset, size] of ranges) {
      this.encoder().copyBufferToBuffer(buffer, offset, staging, total, size);
      total += size;
    }
    this.submit();
    await staging.mapAsync(GPUMapMode.READ, 0, total);
    const bytes = new Uint8Array(staging.getMappedRange(0, total).slice(0));
    staging.unmap();
    this.bytesInFlight = this.submitsInFlight = 0;
    return bytes;
  }

  submit(): void {
    if (!this.commands) return;
    const commands = this.encoder().finish();
    if (this.used) this.device.queue.writeBuffer(this.ring, 0, this.parameters, 0, this.used);
    this.device.queue.submit([commands]);
    this.commands = undefined;
    this.offsets.clear();
    this.used = this.dispatches = 0;
    this.submitsInFlight++;
  }

  async wait(): Promise<void> {
    this.submit();
    await this.device.queue.onSubmittedWorkDone();
    this.bytesInFlight = this.submitsInFlight = 0;
  }

  /** Seconds from the start of the first pass that `record` makes to the end of the last. */
  async time(record: () => Promise<void>): Promise<number> {
    this.encoder();
    const querySet = this.device.createQuerySet({ type: "timestamp", count: 2 });
    const timing = (this.timing = { querySet, passes: 0 });
    await record();
    this.timing = undefined;
    if (!timing.passes) {
      querySet.destroy();
      return 0;
    }
    const usage = GPUBufferUsage.QUERY_RESOLVE | GPUBufferUsage.COPY_SRC;
    const ticks = this.device.createBuffer({ size: 16, usage });
    this.encoder().resolveQuerySet(querySet, 0, 2, ticks, 0);
    const [start, end] = new BigUint64Array((await this.read([[ticks, 0, 16]])).buffer);
    querySet.destroy();
    ticks.destroy();
    return Math.max(Number(end! - start!), 0) * 1e-9;
  }

  private beginPass(): GPUComputePassEncoder {
    const timestampWrites = this.timing && {
      querySet: this.timing.querySet,
      beginningOfPassWriteIndex: this.timing.passes++ ? undefined : 0,
      endOfPassWriteIndex: 1,
    };
    return this.encoder().beginComputePass({ timestampWrites });
  }

  private stagingFor(size: number): GPUBuffer {
    if (!this.staging || this.staging.size < size) {
      this.staging?.destroy();
      const usage = GPUBufferUsage.MAP_READ | GPUBufferUsage.COPY_DST;
      this.staging = this.device.createBuffer({ size, usage });
    }
    return this.staging;
  }

  /** Where `data` will be in the ring during this submit. */
  private place(data: Bytes): number {
    if (!this.offsets.has(data)) {
      if (this.used + data.length > RING_BYTES) this.submit();
      this.offsets.set(data, this.used);
      this.parameters.set(data, this.used);
      this.used += Math.ceil(data.length / ALIGNMENT) * ALIGNMENT;
    }
    return this.offsets.get(data)!;
  }
}
