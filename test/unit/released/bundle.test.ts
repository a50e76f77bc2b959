import { readdirSync, readFileSync } from "node:fs";
import { isBuiltin } from "node:module";
import { expect, test } from "@jest/globals";
import { build } from "esbuild";
import manifest from "../../../package.json" with { type: "json" };
import { bundling } from "../../../scripts/bundling.js";

const inMemory = { ...bundling, outdir: "dist", write: false, metafile: true, logLevel: "error" };
const distFiles = readdirSync("dist")
  .filter((name) => name.endsWith(".js"))
  .map((name) => `dist/${name}`);
const sources = await build({ ...inMemory, entryPoints: ["src/cli.ts", "src/action.ts", "src/post.ts"] });

const packagesLeftOut = ({ metafile }) =>
  Object.values(metafile.outputs)
    .flatMap(({ imports }) => imports)
    .filter(({ path, external }) => external && !isBuiltin(path))
    .map(({ path }) => path);

test("package.json asks npm to install nothing", () => {
  expect(Object.keys(manifest).filter((key) => /dependencies$/i.test(key))).toEqual(["devDependencies"]);
  // With any of these scripts, npm installs the devDependencies of a git URL.
  const preparing = /^(?:(?:pre|post)?install|build|prepack|prepare)$/;
  expect(Object.keys(manifest.scripts).filter((name) => preparing.test(name))).toEqual([]);
});

test("dist imports only its own files and Node's built-in modules", async () => {
  const dist = await build({ ...inMemory, entryPoints: distFiles, splitting: true, packages: "external" });
  expect(packagesLeftOut(dist)).toEqual([]);
});

// Minifying renames `require`, so these calls are looked for in a bundle of the sources.
test("no bundled package requires one that is left out, and kerberos alone is loaded from outside", () => {
  expect(packagesLeftOut(sources)).toEqual([]);
  const loaded = sources.outputFiles.flatMap(
    ({ text }) => text.match(/(?<=Require\d*\(import\.meta\.url\)\(")[^"]+/g) ?? [],
  );
  expect([...new Set(loaded)]).toEqual(["kerberos"]);
});

test("dist/LICENSES.txt names every bundled package", () => {
  const bundled = Object.keys(sources.metafile.inputs).flatMap(
    (file) => /.*node_modules\/((?:@[^/]+\/)?[^/]+)/.exec(file)?.[1] ?? [],
  );
  const listed = readFileSync("dist/LICENSES.txt", "utf8").match(/(?<=^={80}\n)\S+/gm);
  expect(bundled).toContain("hive-driver");
  expect([...new Set(bundled)].filter((name) => !listed.includes(name))).toEqual([]);
});
