// Turns the steps of a plan into a function that records them.
import { type Bytes, type Dispatch, fromHex, type Step, type Word } from "./plan";
import type { Recorder } from "./recorder";

export interface Pipeline {
  handle: GPUComputePipeline;
  layout: GPUBindGroupLayout;
  bindings: GPUBufferBindingType[];
}

type Action = () => void | Promise<void>;

/** A plan with its bind groups built. `parameters` has those of each dispatch, in order. */
export class Executable {
  parameters: Bytes[] = [];
  readonly run: (firstStep: number) => Promise<void>;
  private readonly counts: number[] = [];
  private readonly bindGroups = new Map<string, GPUBindGroup>();

  constructor(
    private readonly device: GPUDevice,
    private readonly recorder: Recorder,
    readonly buffers: GPUBuffer[],
    private readonly pipelines: Pipeline[],
    steps: Step[],
  ) {
    this.run = this.sequence(steps);
  }

  private sequence(steps: Step[]): (first?: number) => Promise<void> {
    const actions = steps.map((step) => this.prepare(step));
    return async (first = 0) => {
      for (const action of actions.slice(first)) {
        const pending = action();
        if (pending) await pending;
      }
    };
  }

  private prepare(step: Step): Action {
    const { recorder } = this;
    switch (step.op) {
      case "dispatch":
        return this.dispatch(step);
      case "copy": {
        const [source, destination] = [this.word(step.source), this.word(step.destination)];
        return () => recorder.encoder().copyBufferToBuffer(...source, ...destination, step.size);
      }
      case "clear":
        return () => recorder.encoder().clearBuffer(...this.word(step.view), step.view.size);
      case "write": {
        const data = fromHex(step.data);
        return () => recorder.write(...this.word(step.destination), data);
      }
      case "group":
        return this.sequence(step.steps);
      case "repeat":
        return this.repeat(step.count, this.sequence(step.steps));
      case "do-while":
        return this.doWhile(step.flag, this.sequence(step.steps));
    }
  }

  private repeat(times: number, body: Action): Action {
    return async () => {
      for (let count = 0; count < times; count++) {
        this.counts.push(count);
        await body();
        this.counts.pop();
        if (this.recorder.crowded) await this.recorder.wait();
        if (this.recorder.overdue) await this.recorder.pause();
      }
    };
  }

  private doWhile(flag: Word, body: Action): Action {
    return async () => {
      do await body();
      while ((await this.recorder.read([[...this.word(flag), 4]])).some(Boolean));
    };
  }

  private dispatch(step: Dispatch): Action {
    const index = this.parameters.push(fromHex(step.parameters)) - 1;
    const pipeline = this.pipelines[step.pipeline]!;
    const bindGroup = this.bindGroup(step, pipeline);
    return () => {
      let parameters = this.parameters[index]!;
      for (const { depth, offset } of step.counters) {
        parameters = parameters.slice();
        new DataView(parameters.buffer).setUint32(offset, this.counts[depth]!, true);
      }
      const pass = this.recorder.bind(pipeline.handle, bindGroup, parameters);
      if (step.indirect) pass.dispatchWorkgroupsIndirect(...this.word(step.indirect));
      else pass.dispatchWorkgroups(...step.groups);
    };
  }

  private bindGroup(step: Dispatch, { layout, bindings }: Pipeline): GPUBindGroup {
    const uniform = { buffer: this.recorder.ring, size: step.parameters.length / 2 };
    const key = JSON.stringify([step.pipeline, uniform.size, step.views]);
    if (!this.bindGroups.has(key)) {
      const views = step.views.map((view) => ({ ...view, buffer: this.buffers[view.buffer]! }));
      const entries = bindings.map((type, binding) => ({
        binding,
        resource: type === "uniform" ? uniform : views.shift()!,
      }));
      this.bindGroups.set(key, this.device.createBindGroup({ layout, entries }));
    }
    return this.bindGroups.get(key)!;
  }

  private word({ buffer, offset }: Word): [GPUBuffer, number] {
    return [this.buffers[buffer]!, offset];
  }
}
