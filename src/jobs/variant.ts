import { withFilesBelow } from "../config/globs.js";
import { matches } from "../config/jobs.js";
import { CheckError } from "../errors.js";
import type { ScriptSource, SourceFile } from "../model/script.js";
import type { Variant } from "../model/variant.js";
import { quoted } from "../words.js";
import { plainVars, standInFor } from "./partition-vars.js";
import type { Side } from "./repository.js";
import { SchemaFiles } from "./schema/schema-files.js";
import type { Version } from "./versions.js";

/** What base and head share: where a session starts, and what the base allows. */
export type SessionDefaults = Pick<ScriptSource, "database" | "allow"> & { urlVars?: Record<string, string> };

const schemas = new WeakMap<Side, Map<string, SchemaFiles>>();

/** The job as it can be read with no cluster: a name stands in for each `partitionOf` value. */
export function sourceOf({ side, path, settings }: Version, { urlVars, ...defaults }: SessionDefaults): ScriptSource {
  const required = (wanted: string, advice: string): SourceFile => {
    const file = side.files.read(wanted);
    if (!file) throw new CheckError("config", `There is no file at ${quoted(wanted)}. ${advice}`);
    return file;
  };
  return {
    ...defaults,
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

export function schemaOf({ side, settings }: Version, { urlVars, ...defaults }: SessionDefaults): Variant["schema"] {
  const known = schemas.get(side) ?? new Map<string, SchemaFiles>();
  const key = JSON.stringify(defaults);
  const files =
    known.get(key) ??
    new SchemaFiles(
      schemaPaths(side).flatMap((path) => side.files.read(path) ?? []),
      defaults,
    );
  schemas.set(side, known.set(key, files));
  const vars = plainVars({ ...urlVars, ...settings.vars }, () => undefined);
  return files.with({ vars, replace: settings.replace, runDate: settings.runDate });
}

export function schemaPaths(side: Side): string[] {
  const globs = side.config.schema.flatMap(withFilesBelow);
  return globs.length === 0 ? [] : side.files.where((path) => matches(side, globs, path));
}
