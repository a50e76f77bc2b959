import { withFilesBelow } from "../config/globs.js";
import { matches } from "../config/jobs.js";
import { CheckError } from "../errors.js";
import type { ScriptSource, SourceFile } from "../model/script.js";
import type { VariableValue } from "../model/variant.js";
import { quoted } from "../words.js";
import type { Side } from "./repository.js";
import { type FileSchema, SchemaFiles } from "./schema/schema-files.js";
import type { Version } from "./versions.js";

/** What the head and the base both run with: the initial database, the JDBC URL's variables and the base's `allow`. */
export type SessionDefaults = Pick<ScriptSource, "database" | "allow"> & { urlVars?: Record<string, string> };

/** Gives the partition value for a `partitionOf: database.table.column`. Undefined leaves the variable unset. */
export type PartitionValue = (path: string) => string | undefined;

/** A dummy value for a `partitionOf` variable, so that a job can be parsed without asking the cluster. */
export const standInFor = (path: string): string => path.replaceAll(".", "_");

export function plainVars(vars: Record<string, VariableValue>, partitionValue: PartitionValue): Record<string, string> {
  const values = Object.entries(vars).map(([name, value]) => [
    name,
    typeof value === "string" ? value : partitionValue(value.partitionOf),
  ]);
  return Object.fromEntries(values.filter(([, value]) => value !== undefined));
}

const schemas = new WeakMap<Side, Map<string, SchemaFiles>>();

/** Loads a job's files and settings for `readScript`, with a dummy value for each `partitionOf` variable. */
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

export function schemaOf({ side, settings }: Version, { urlVars, ...defaults }: SessionDefaults): FileSchema {
  const known = schemas.get(side) ?? new Map<string, SchemaFiles>();
  const key = JSON.stringify(defaults);
  const read = (path: string) => side.files.read(path) ?? [];
  const files = known.get(key) ?? new SchemaFiles(schemaPaths(side).flatMap(read), defaults);
  schemas.set(side, known.set(key, files));
  const vars = plainVars({ ...urlVars, ...settings.vars }, () => undefined);
  return files.with({ vars, replace: settings.replace, runDate: settings.runDate });
}

export function schemaPaths(side: Side): string[] {
  const globs = side.config.schema.flatMap(withFilesBelow);
  return globs.length === 0 ? [] : side.files.where((path) => matches(side, globs, path));
}
