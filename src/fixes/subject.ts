// The input and the output of an engine's `proposeFixes`, and helpers that the engines share.

import type { Limits } from "../config/schema.js";
import type { MeasuredOutput, Writing } from "../model/measurement.js";
import type { Overrides, Settings } from "../model/settings.js";
import { total } from "../numbers.js";
import { filesNeeded } from "../rules/partition.js";
import { keyOf } from "../rules/partition-key.js";
import type { Edit } from "../sql/mapped-text.js";
import { type QueryText, readQueryText } from "./query-text.js";

/** A possible fix: edits of a statement's text, and settings for it alone. `summary` describes it and its cost. */
export type Candidate = {
  summary: string;
  edits: Edit[];
  settings: Overrides;
  /** The values to restore after the statement, for keys that the server lists under another name. */
  previous?: Settings;
};

/** A failing output to fix. `prefersMerge` is set if its cause is `file-layout`, and not too many writers. */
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
  // A bucketed table gets a file for each bucket of each partition, whatever the statement does.
  if (!writing || buckets || writing.statement.form === "change") return undefined;
  return { output, writing, limits, prefersMerge, query: readQueryText(text) };
}

/** The names of the dynamic partition columns: those that follow the static ones in the partition key. */
export function dynamicColumns({ statement }: Writing, { partitions }: MeasuredOutput): string[] {
  const [target] = statement.form === "insert" ? statement.targets : [];
  const fixed =
    target && "table" in target ? target.partition.filter(({ literal }) => literal !== undefined).length : 0;
  return partitions[0]?.spec ? [...keyOf(partitions[0].spec).keys()].slice(fixed) : [];
}

/** The names by which a query can refer to its dynamic partition columns, and edits that add missing aliases. */
export function selectedKeys(subject: FixSubject): { columns: string[]; names: string[]; aliases: Edit[] } {
  const { output, writing, query } = subject;
  const columns = dynamicColumns(writing, output);
  // On Spark a partition column can be anywhere in the SELECT list, and a transform such as `days(ts)` is not in it.
  const order =
    writing.columns?.filter((name) => columns.includes(name) || !keyOf(output.partitions[0]?.spec ?? "").has(name)) ??
    columns;
  const selected = columns.filter((column) => order.includes(column));
  const chosen = selected.map((column) => query.items.at(order.indexOf(column) - order.length));
  const isKnown = chosen.every((item) => item && !item.isStar);
  const names = selected.map((column, index) => (isKnown && chosen[index]?.name) || column);
  const aliases = chosen.flatMap((item, index) =>
    isKnown && item && !item.name ? { start: item.end, end: item.end, text: ` AS ${names[index]}` } : [],
  );
  return { columns, names, aliases };
}

export const neededBy = ({ output, limits }: FixSubject): number =>
  filesNeeded(total(output.partitions.map(({ sizes }) => total(sizes))), limits);
