import type { VariableValue } from "../model/variant.js";

/** The value for a `database.table.column`. Undefined leaves the variable unset. */
export type PartitionValue = (path: string) => string | undefined;

/** A name that lets a job be read with no cluster. */
export const standInFor = (path: string): string => path.replaceAll(".", "_");

export function plainVars(vars: Record<string, VariableValue>, partitionValue: PartitionValue): Record<string, string> {
  const values = Object.entries(vars).map(([name, value]) => [
    name,
    typeof value === "string" ? value : partitionValue(value.partitionOf),
  ]);
  return Object.fromEntries(values.filter(([, value]) => value !== undefined));
}
