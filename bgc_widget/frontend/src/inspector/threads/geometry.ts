import { grouped } from "../parts";
import type { Dim3 } from "../types";

export const LANES = 32;

export const volume = ([x, y, z]: Dim3) => x * y * z;
export const flat = ([x, y, z]: Dim3, [width, height]: Dim3) => x + width * (y + height * z);
export const warpOf = (thread: Dim3, block: Dim3) => Math.floor(flat(thread, block) / LANES);

export function unflat(index: number, [width, height]: Dim3): Dim3 {
  return [index % width, Math.floor(index / width) % height, Math.floor(index / width / height)];
}

/** Only the coordinates that `size` uses. */
export const used = (at: Dim3, size: Dim3) => at.slice(0, size[2] > 1 ? 3 : size[1] > 1 ? 2 : 1);

export function named(at: Dim3, size: Dim3): string {
  const parts = used(at, size);
  return parts.length > 1 ? `(${parts.join(", ")})` : `${parts[0]}`;
}

export const shape = (size: Dim3) => used(size, size).map(grouped).join(" × ");
