// WebGPU reports its errors late and apart from the calls that caused them.

/** A request failed, and whatever device there is, is still sound. */
export class Refusal extends Error {
  constructor(
    readonly kind: "memory" | "shader" | "unavailable",
    message: string,
  ) {
    super(message);
  }
}

const FILTERS = ["validation", "out-of-memory", "internal"] as const;

/** Returns a function that stops catching, and gives the first error, if there was one. */
export function catchErrors(device: GPUDevice): () => Promise<string | undefined> {
  for (const filter of FILTERS) device.pushErrorScope(filter);
  return async () => {
    const errors = await Promise.all(FILTERS.map(() => device.popErrorScope()));
    return errors.find(Boolean)?.message;
  };
}

export function describe(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
