import { withFilesBelow } from "../config/globs.js";
import { matches } from "../config/jobs.js";
import { CheckError } from "../errors.js";
import type { ScriptSource, SourceFile } from "../model/script.js";
import type { VariableValue, Variant } from "../model/variant.js";
import { quoted } from "../words.js";
import { repositoryOf, type Side } from "./repository.js";
import { asIsoDate, runDateOf, standInDate } from "./run-date.js";
import { type FileSchema, SchemaFiles } from "./schema/schema-files.js";
import type { Version } from "./versions.js";

/** What the head and the base both run with: the initial database, the JDBC URL's variables and the base's `allow`. */
export type SessionDefaults = Pick<ScriptSource, "database" | "allow"> & {
  urlVars?: Record<string, string>;
  /** The day on which the data was seen, if that is not today. */
  seenOn?: string;
};

/** Gives the partition value for a `partitionOf: database.table.column`. Undefined leaves the variable unset. */
export type PartitionValue = (path: string) => string | undefined;

/** A dummy value for a `partitionOf` variable, so that a job can be parsed without asking the cluster. */
export const standInFor = (path: string): string => path.replaceAll(".", "_");

function plainVars(vars: Record<string, VariableValue>, partitionValue: PartitionValue): Record<string, string> {
  const values = Object.entries(vars).map(([name, value]) => [
    name,
    typeof value === "string" ? value : partitionValue(value.partitionOf),
  ]);
  return Object.fromEntries(values.filter(([, value]) => value !== undefined));
}

/** A variant's variables and date as plain values. */
export function resolved(
  { vars, runDate }: Pick<Variant, "vars" | "runDate">,
  partitionValue: PartitionValue,
): Pick<ScriptSource, "vars" | "dummyDates"> & { runDate: string | undefined } {
  const isDummy = (path: string): boolean => partitionValue(path) === standInFor(path);
  const dummies = partitionsNamed({ vars }).filter(isDummy);
  const dummyDates = Object.fromEntries(dummies.map((path) => [standInFor(path), standInDate(path)]));
  const dateOf = ({ partitionOf: path }: { partitionOf: string }): string | undefined =>
    isDummy(path) ? standInDate(path) : asIsoDate(partitionValue(path) ?? "");
  return {
    vars: plainVars(vars, partitionValue),
    runDate: typeof runDate === "object" ? dateOf(runDate) : runDate,
    dummyDates,
  };
}

export const partitionsNamed = ({ vars, runDate = "" }: Pick<Variant, "vars" | "runDate">): string[] => [
  ...new Set(
    [...Object.values(vars), runDate].flatMap((value) => (typeof value === "string" ? [] : value.partitionOf)),
  ),
];

const schemas = new WeakMap<Side, Map<string, SchemaFiles>>();

/** Loads a job's files and settings for `readScript`, with a dummy value for each `partitionOf` variable. */
export function sourceOf(
  { side, path, settings, onlyFor }: Version,
  { urlVars, seenOn, ...defaults }: SessionDefaults,
): ScriptSource {
  const { encoding, sqlFunctions } = settings;
  const readFile = (wanted: string): SourceFile | undefined => {
    const file = side.files.read(wanted);
    return file && encoding ? { ...file, encoding } : file;
  };
  const required = (wanted: string, advice: string): SourceFile => {
    const file = readFile(wanted);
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
    ...resolved({ vars: { ...urlVars, ...settings.vars }, runDate: runDateOf(settings, seenOn) }, standInFor),
    replace: settings.replace,
    sqlFunctions,
    readFile,
    repository: repositoryOf(side),
    onlyFor,
  };
}

export function schemaOf({ side, settings }: Version, { urlVars, seenOn, ...defaults }: SessionDefaults): FileSchema {
  const known = schemas.get(side) ?? new Map<string, SchemaFiles>();
  const key = JSON.stringify(defaults);
  const read = (path: string) => side.files.read(path) ?? [];
  const files = known.get(key) ?? new SchemaFiles(schemaPaths(side).flatMap(read), defaults);
  schemas.set(side, known.set(key, files));
  const inputs = { vars: { ...urlVars, ...settings.vars }, runDate: runDateOf(settings, seenOn) };
  const { vars, runDate } = resolved(inputs, () => undefined);
  return files.with({ vars, replace: settings.replace, runDate });
}

export function schemaPaths(side: Side): string[] {
  const globs = side.config.schema.flatMap(withFilesBelow);
  return globs.length === 0 ? [] : side.files.where((path) => matches(side, globs, path));
}
