import { Numbers } from "./parts";
import { useInspector } from "./state";

export function Toolbar() {
  const { view, kernel, block, limits, _run, set } = useInspector();
  return (
    <div class="bgc-toolbar">
      {view.kernels.length > 1 ? (
        <select
          class="bgc-kernel"
          aria-label="Kernel"
          value={kernel}
          onChange={(event) => set({ kernel: event.currentTarget.value })}
        >
          {view.kernels.map((name) => (
            <option value={name}>{name}</option>
          ))}
        </select>
      ) : (
        <span class="bgc-kernel">{kernel}</span>
      )}
      {view.runs.length > 1 && (
        <select
          aria-label="Launch"
          value={_run ?? ""}
          onChange={(event) => set({ _run: Number(event.currentTarget.value) })}
        >
          {view.runs.map(({ id, label }) => (
            <option value={id}>{label}</option>
          ))}
        </select>
      )}
      <span class="bgc-spacer" />
      <Numbers
        label="Block size"
        hint="Threads in a block, such as 256 or 16, 16"
        value={[block].flat()}
        most={3}
        submit={(sizes) => set({ block: sizes.length > 1 ? sizes : sizes[0] })}
      />
      <label
        class="bgc-field"
        title={
          view.onlyBaseline
            ? "No adapter with more than WebGPU's default limits is in use"
            : "Compile for WebGPU's default limits, with no optional feature"
        }
      >
        <input
          type="checkbox"
          role="switch"
          checked={limits !== "adapter" || view.onlyBaseline}
          disabled={view.onlyBaseline}
          onChange={(event) =>
            set({ limits: event.currentTarget.checked ? "baseline" : "adapter" })
          }
        />
        Baseline device
      </label>
    </div>
  );
}
