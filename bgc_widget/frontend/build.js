// Writes the bundles under ../static, which are committed so that installing bgc needs no node.
import { build } from "esbuild";

const common = { bundle: true, minify: true, target: "es2022", outdir: "../static" };

await build({
  ...common,
  format: "esm",
  entryPoints: [
    { in: "src/executor/widget.ts", out: "executor" },
    { in: "src/inspector/index.tsx", out: "inspector" },
    { in: "src/inspector/styles/index.css", out: "inspector" },
    { in: "src/editor/index.ts", out: "editor" },
  ],
});
await build({
  ...common,
  format: "iife",
  entryPoints: [{ in: "src/highlighting/index.ts", out: "labextension/static/remoteEntry" }],
});
await build({
  ...common,
  format: "iife",
  entryPoints: [{ in: "src/executor/page.ts", out: "page" }],
  outdir: "../../compiler/bgc/browser",
});
