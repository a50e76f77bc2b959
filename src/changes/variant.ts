import { withFilesBelow } from "../config/globs.js";
import { matches } from "../config/jobs.js";
import { CheckError } from "../errors.js";
import { SchemaFiles } from "../script/schema-files.js";
import type { ScriptSource, SourceFile } from "../script/source.js";
import { quoted } from "../words.js";
import { plainVars, standInFor } from "./partition-vars.js";
import type { Side } from "./project.js";
import type { Variant } from "./selection.js";
import type { Version } from "./versions.js";

/** What base and head share: where a session starts, and what the base allows. */
export type Ground = Pick<ScriptSource, "database" | "allow"> & { urlVars?: Record<string, string> };

const schemas = new WeakMap<Side, Map<string, SchemaFiles>>();

/** Throws CheckError if a file that the job needs is missing or cannot be read. */
export function variantOf(version: Version, ground: Ground): Variant {
  const { vars, runsPerPartition } = version.settings;
  return {
    ...sourceOf(version, ground),
    vars: { ...ground.urlVars, ...vars },
    schema: schemaOf(version, ground),
    runsPerPartition,
  };
}

/** The job as it can be read with no cluster: a name stands in for each `partitionOf` value. */
export function sourceOf({ side, path, settings }: Version, { urlVars, ...ground }: Ground): ScriptSource {
  const required = (wanted: string, advice: string): SourceFile => {
    const file = side.files.read(wanted);
    if (!file) throw new CheckError("config", `There is no file at ${quoted(wanted)}. ${advice}`);
    return file;
  };
  return {
    ...ground,
    file: required(path, "Correct the path, or check the file out."),
    varsFiles: settings.varsFile.map((file) =>
      required(file, "Correct `varsFile`: its paths are relative to the config."),
    ),
    settings: settings.settings,
    vars: plainVars({ ...urlVars, ...settings.vars }, standInFor),
    replace: settings.replace,
    runDate: settings.runDate,
    readFile: side.files.read,
  };
}

export function schemaOf({ side, settings }: Version, { urlVars, ...ground }: Ground): Variant["schema"] {
  const known = schemas.get(side) ?? new Map<string, SchemaFiles>();
  const key = JSON.stringify(ground);
  const files =
    known.get(key) ??
    new SchemaFiles(
      schemaPaths(side).flatMap((path) => side.files.read(path) ?? []),
      ground,
    );
  schemas.set(side, known.set(key, files));
  const vars = plainVars({ ...urlVars, ...settings.vars }, () => undefined);
  return files.with({ vars, replace: settings.replace, runDate: settings.runDate });
}

export function schemaPaths(side: Side): string[] {
  const globs = side.config.schema.flatMap(withFilesBelow);
  return globs.length === 0 ? [] : side.files.where((path) => matches(side, globs, path));
}
