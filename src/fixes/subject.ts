// What every engine's fixes start from.

import type { Limits } from "../config/schema.js";
import type { MeasuredOutput, Writing } from "../model/measurement.js";
import type { Overrides, Settings } from "../model/settings.js";
import { filesNeeded, sum } from "../rules/partition.js";
import { keyOf } from "../rules/partition-key.js";
import type { Edit } from "../sql/traced.js";
import type { QueryText } from "./query-text.js";
import { readQueryText } from "./query-text.js";

/** Edits within the statement's own text, and settings for that statement alone. `summary` says what it costs. */
export type Candidate = {
  summary: string;
  edits: Edit[];
  settings: Overrides;
  /** The values to go back to, for keys that the server lists under another name. */
  previous?: Settings;
};

/** A failing output. `prefersMerge` is set if its cause lies in the layout of files, and not in its writers. */
export type FixSubject = {
  output: MeasuredOutput;
  writing: Writing;
  query: QueryText;
  limits: Limits;
  prefersMerge: boolean;
};

/** `text` is the statement as its author wrote it. Undefined if no edit of it could help. */
export function subjectFor(
  output: MeasuredOutput,
  text: string,
  limits: Limits,
  prefersMerge: boolean,
): FixSubject | undefined {
  const { writing, buckets } = output;
  // Buckets times partitions sets the file count, whatever the job does.
  if (!writing || buckets || writing.statement.form === "change") return undefined;
  return { output, writing, limits, prefersMerge, query: readQueryText(text) };
}

/** They are the last of the table's partition columns, and come from the last of the selected ones. */
export function dynamicColumns({ statement }: Writing, { partitions }: MeasuredOutput): string[] {
  const [target] = statement.form === "insert" ? statement.targets : [];
  const fixed =
    target && "table" in target ? target.partition.filter(({ literal }) => literal !== undefined).length : 0;
  return partitions[0]?.spec ? [...keyOf(partitions[0].spec).keys()].slice(fixed) : [];
}

/** How the query can name the dynamic partition columns, with the aliases that it needs for that. */
export function selectedKeys({ output, writing, query: { items } }: FixSubject): {
  columns: string[];
  names: string[];
  aliases: Edit[];
} {
  const columns = dynamicColumns(writing, output);
  // On Spark a partition column may stand anywhere, and a key that is a transform of one has no item.
  const order =
    writing.columns?.filter((name) => columns.includes(name) || !keyOf(output.partitions[0]?.spec ?? "").has(name)) ??
    columns;
  const selected = columns.filter((column) => order.includes(column));
  const chosen = selected.map((column) => items.at(order.indexOf(column) - order.length));
  const isKnown = chosen.every((item) => item && !item.isStar);
  const names = selected.map((column, index) => (isKnown && chosen[index]?.name) || column);
  const aliases = chosen.flatMap((item, index) =>
    isKnown && item && !item.name ? { start: item.end, end: item.end, text: ` AS ${names[index]}` } : [],
  );
  return { columns, names, aliases };
}

export const neededBy = ({ output, limits }: FixSubject): number =>
  filesNeeded(
    sum(output.partitions, ({ sizes }) => sum(sizes, Number)),
    limits,
  );
