import type { Definition, Schema } from "../../model/script.js";
import type { Statement, TableName } from "../../model/statement.js";
import { fingerprintOfScript } from "../sources/fingerprint.js";

/** Caches whether each table is the same in two schemas, so that jobs that share a deep view do not each walk it. */
const answers = new WeakMap<Schema, WeakMap<Schema, Map<TableName, boolean>>>();

/** Whether both schemas define the `used` tables alike, along with every table that their views read at any depth. */
export function sameDefinitions(used: TableName[], before: Schema, after: Schema): boolean {
  const byAfter = answers.get(before) ?? new WeakMap<Schema, Map<TableName, boolean>>();
  const isSame = byAfter.get(after) ?? new Map<TableName, boolean>();
  answers.set(before, byAfter.set(after, isSame));

  const reachedFrom = new Map<TableName, TableName | undefined>(used.map((table) => [table, undefined]));
  for (const table of reachedFrom.keys()) {
    if (isSame.get(table)) continue;
    const current = after.get(table);
    if (isSame.has(table) || fingerprint(before.get(table)) !== fingerprint(current)) {
      for (let user: TableName | undefined = table; user; user = reachedFrom.get(user)) isSame.set(user, false);
      return false;
    }
    const named = namesIn(current?.refused?.join(" ") ?? "", [table.replace(/\.[^.]*$/, "")]);
    for (const next of [...(current?.statements.flatMap(tablesOf) ?? []), ...named])
      if (!reachedFrom.has(next)) reachedFrom.set(next, table);
  }
  for (const table of reachedFrom.keys()) isSame.set(table, true);
  return true;
}

function fingerprint(definition?: Definition): string {
  if (!definition) return "";
  const { statements, refused = [], problem } = definition;
  return `${problem?.code} ${fingerprintOfScript([...statements, ...refused.map((text) => ({ text }))])}`;
}

export const tablesOf = (statement: Statement): TableName[] => [
  ...statement.reads,
  ...statement.writes,
  ...(statement.form === "create-table" && statement.like ? [statement.like] : []),
];

/** Every name in the text that could be a table. This is for refused statements, whose tables were never parsed. */
export function namesIn(text: string, databases: string[]): TableName[] {
  const plain = text.replaceAll("`", "").toLowerCase();
  const names = [...new Set(plain.match(/\w+(?:\.\w+)?/g))];
  return names.flatMap((name) => (name.includes(".") ? name : databases.map((database) => `${database}.${name}`)));
}
