// A JupyterLab and Notebook 7 extension that highlights CUDA cells as C++.
//
// JupyterLab loads an extension as a module federation container: `init` receives the packages
// that the application shares, and `get` returns the plugin. That is all this one needs of it.

interface Signal<Args = unknown> {
  connect(slot: (sender: unknown, args: Args) => void): void;
}

interface CellModel {
  type: string;
  mimeType: string;
  sharedModel: { getSource(): string };
}

interface Notebook {
  codeMimetype: string;
  widgets: { model: CellModel }[];
  modelContentChanged: Signal;
}

interface NotebookTracker {
  widgetAdded: Signal<{ content: Notebook }>;
  forEach(visit: (panel: { content: Notebook }) => void): void;
}

type Package = { INotebookTracker: unknown };
type SharedPackages = Record<string, Record<string, { get(): Promise<() => Package> }>>;

declare global {
  var _JUPYTERLAB: Record<string, unknown> | undefined;
}

const CUDA_CELL = /^\s*%%(cu|cuda|cuda_group_save|(writefile|file)[^\n]*\.cuh?["']?)(\s|$)/;
const CPP = "text/x-c++src";

function highlight(notebook: Notebook): void {
  const update = () => {
    for (const { model } of notebook.widgets) {
      if (model.type !== "code") continue;
      if (CUDA_CELL.test(model.sharedModel.getSource())) model.mimeType = CPP;
      else if (model.mimeType === CPP) model.mimeType = notebook.codeMimetype;
    }
  };
  notebook.modelContentChanged.connect(update);
  update();
}

let shared: SharedPackages = {};

async function loadPlugin() {
  const [notebookPackage] = Object.values(shared["@jupyterlab/notebook"] ?? {});
  const { INotebookTracker } = (await notebookPackage!.get())();
  return () => ({
    id: "bgc-cuda:highlighting",
    autoStart: true,
    requires: [INotebookTracker],
    activate(_application: unknown, tracker: NotebookTracker) {
      tracker.forEach((panel) => highlight(panel.content));
      tracker.widgetAdded.connect((_, panel) => highlight(panel.content));
    },
  });
}

(globalThis._JUPYTERLAB ??= {})["bgc-cuda"] = {
  init: (packages: SharedPackages) => void (shared = packages),
  get: loadPlugin,
};

export {};
