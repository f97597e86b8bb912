// The commands that an open device serves. Python chooses the number of each object.
import { attempt, Refusal } from "./errors";
import { Executable, type Pipeline } from "./executable";
import { type Bytes, fromHex, type PipelineSource, type Step } from "./plan";
import { Recorder } from "./recorder";

export class Server {
  /** What the message in hand has yet to write. */
  payload: Bytes = new Uint8Array();
  readonly recorder: Recorder;
  private readonly buffers = new Map<number, GPUBuffer>();
  private readonly begun = new Map<number, Promise<Pipeline | string>>();
  private readonly pipelines = new Map<number, Pipeline>();
  private readonly plans = new Map<number, Executable>();
  private readonly released: GPUBuffer[] = [];

  constructor(private readonly device: GPUDevice) {
    this.recorder = new Recorder(device);
  }

  create_buffer(number: number, size: number): void {
    const { STORAGE, COPY_SRC, COPY_DST, INDIRECT } = GPUBufferUsage;
    const usage = STORAGE | COPY_SRC | COPY_DST | INDIRECT;
    this.buffers.set(number, this.device.createBuffer({ size, usage }));
  }

  async try_buffer(number: number, size: number): Promise<void> {
    this.submit();
    const error = await attempt(this.device, async () => this.create_buffer(number, size));
    if (error) throw new Refusal("memory", error);
  }

  begin_pipeline(number: number, { code, entry, bindings }: PipelineSource): void {
    const { device } = this;
    const entries = bindings.map((type, binding) => ({
      binding,
      visibility: GPUShaderStage.COMPUTE,
      buffer: { type, hasDynamicOffset: type === "uniform" },
    }));
    const built = attempt(device, async () => {
      const layout = device.createBindGroupLayout({ entries });
      const handle = await device.createComputePipelineAsync({
        layout: device.createPipelineLayout({ bindGroupLayouts: [layout] }),
        compute: { module: device.createShaderModule({ code }), entryPoint: entry },
      });
      return { handle, layout, bindings };
    });
    this.begun.set(number, built);
  }

  async await_pipeline(number: number): Promise<void> {
    const built = await this.begun.get(number)!;
    if (typeof built === "string") throw new Refusal("shader", built);
    this.pipelines.set(number, built);
  }

  load(number: number, buffers: number[], pipelines: number[], steps: Step[]): void {
    const own = buffers.map((each) => this.buffers.get(each)!);
    const built = pipelines.map((each) => this.pipelines.get(each)!);
    this.plans.set(number, new Executable(this.device, this.recorder, own, built, steps));
  }

  /** Python holds a buffer for as long as any plan that uses it. */
  release(number: number): void {
    const buffer = this.buffers.get(number);
    if (buffer) this.released.push(buffer);
    for (const kept of [this.buffers, this.begun, this.pipelines, this.plans]) kept.delete(number);
  }

  set_parameters(number: number, parameters: string[]): void {
    this.plans.get(number)!.parameters = parameters.map(fromHex);
  }

  run(number: number, firstStep = 0): Promise<void> {
    return this.plans.get(number)!.run(firstStep);
  }

  time(number: number): Promise<number> {
    return this.recorder.time(() => this.run(number));
  }

  write(number: number, offset: number, size: number): void {
    this.recorder.write(this.buffers.get(number)!, offset, this.payload.subarray(0, size));
    this.payload = this.payload.subarray(size);
  }

  read(views: [number, number, number][]): Promise<Bytes> {
    return this.recorder.read(views.map(([n, ...range]) => [this.buffers.get(n)!, ...range]));
  }

  copy(to: number, toOffset: number, from: number, offset: number, size: number): void {
    const [source, destination] = [this.buffers.get(from)!, this.buffers.get(to)!];
    this.recorder.encoder().copyBufferToBuffer(source, offset, destination, toOffset, size);
  }

  clear(number: number, offset: number, size: number): void {
    this.recorder.encoder().clearBuffer(this.buffers.get(number)!, offset, size);
  }

  wait(): Promise<void> {
    return this.recorder.wait();
  }

  /** The collector does not feel GPU memory, so buffers are destroyed, once nothing awaits them. */
  submit(): void {
    this.recorder.submit();
    for (const buffer of this.released.splice(0)) buffer.destroy();
  }
}
