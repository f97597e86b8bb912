import { useLayoutEffect, useRef } from "preact/hooks";
import { onArrows, onKeys } from "../parts";
import type { Picture } from "../types";

const LARGEST_CELL = 22;
const THINNEST = 14;

type Extent = { rows: number; columns: number; channels?: number };

interface Props {
  label: string;
  picture: Picture;
  pixels: DataView;
  height: number;
  selected: number | null;
  select(index: number): void;
}

/** Square cells within `height`, except that neither side becomes too thin to see. */
export const widthOf = ({ rows, columns, channels = 1 }: Extent, height: number) =>
  Math.max((Math.min(LARGEST_CELL, height / rows) * columns) / channels, THINNEST);

export function fitted(extent: Extent, height: number) {
  const { rows, columns, channels = 1 } = extent;
  return {
    width: `${widthOf(extent, height)}px`,
    aspectRatio: `${columns / channels} / ${rows}`,
    minHeight: `${THINNEST}px`,
    maxHeight: `${height}px`,
  };
}

export function HeatMap({ label, picture, pixels, height, selected, select }: Props) {
  const { rows, columns, count } = picture;
  const canvas = useRef<HTMLCanvasElement>(null);

  useLayoutEffect(() => {
    const image = new ImageData(picture.width, picture.height);
    image.data.set(new Uint8Array(pixels.buffer, pixels.byteOffset, pixels.byteLength));
    canvas.current!.getContext("2d")!.putImageData(image, 0, 0);
  }, [pixels]);

  function onClick({ clientX, clientY }: MouseEvent) {
    const box = canvas.current!.getBoundingClientRect();
    const cell = (part: number, cells: number) =>
      Math.max(0, Math.min(Math.floor(part * cells), cells - 1));
    const row = cell((clientY - box.top) / box.height, rows);
    const index = row * columns + cell((clientX - box.left) / box.width, columns);
    if (index < count) select(index);
  }

  return (
    <div
      class="bgc-heat"
      role="application"
      tabindex={0}
      aria-label={`Elements of ${label}`}
      style={fitted(picture, height)}
      onClick={onClick}
      onKeyDown={onKeys(onArrows(selected ?? -1, selected === null ? 1 : columns, count, select))}
    >
      <canvas ref={canvas} width={picture.width} height={picture.height} />
      {selected !== null && selected < count && (
        <span
          class="bgc-pointer"
          style={{
            left: `${(((selected % columns) + 0.5) / columns) * 100}%`,
            top: `${((Math.floor(selected / columns) + 0.5) / rows) * 100}%`,
            width: `${100 / columns}%`,
            height: `${100 / rows}%`,
          }}
        />
      )}
    </div>
  );
}
