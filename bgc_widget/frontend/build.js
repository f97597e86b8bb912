// Writes the bundles under ../static, which are committed so that installing bgc needs no node.
import { readFileSync, writeFileSync } from "node:fs";
import { build } from "esbuild";

const common = { bundle: true, minify: true, target: "es2022", outdir: "../static" };

const { metafile } = await build({
  ...common,
  format: "esm",
  metafile: true,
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

const bundled = Object.keys(metafile.inputs).flatMap(
  (path) => /^node_modules\/((?:@[^/]+\/)?[^/]+)/.exec(path)?.[1] ?? [],
);
const notices = [...new Set(bundled)]
  .sort()
  .map((name) => `${name}\n\n${readFileSync(`node_modules/${name}/LICENSE`, "utf8").trim()}\n`);
writeFileSync("../static/THIRD-PARTY-LICENSES.txt", notices.join("\n---\n\n"));
