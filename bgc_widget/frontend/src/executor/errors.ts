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

const OPENING_SECONDS = 20;
const FILTERS = ["validation", "out-of-memory", "internal"] as const;

/** Returns a function that stops catching, and gives the first error, if there was one. */
export function catchErrors(device: GPUDevice): () => Promise<string | undefined> {
  for (const filter of FILTERS) device.pushErrorScope(filter);
  return async () => {
    const errors = await Promise.all(FILTERS.map(() => device.popErrorScope()));
    return errors.find(Boolean)?.message;
  };
}

/** What `create` makes, or why it failed. Only its calls before its first wait are watched. */
export async function attempt<T>(device: GPUDevice, create: () => Promise<T>): Promise<T | string> {
  const caught = catchErrors(device);
  const [made, error] = await Promise.all([create().catch(describe), caught().catch(describe)]);
  return error ?? made;
}

/** A shader that never ends outlives its device, and the browser then opens no other. */
export function unlessBusy<T>(opening: Promise<T>): Promise<T> {
  const message =
    `the browser's GPU gave no answer in ${OPENING_SECONDS} s. ` +
    "If it is still running a kernel that never ends, restart the browser";
  return new Promise((resolve, reject) => {
    opening.then(resolve, reject);
    setTimeout(() => reject(new Refusal("unavailable", message)), OPENING_SECONDS * 1000);
  });
}

export function describe(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
