import { CheckError } from "../../../errors.js";
import { allColumns } from "../../../model/table.js";
import type { SampleSettings } from "../../../model/variant.js";
import type { Source } from "../plan/expression.js";
import { type Expression, reference } from "../plan/expression.js";
import type { Written } from "../plan/lineage.js";

/** The columns that the `sample` config names. Undefined if it names none, or is about another source. */
export function hintedColumns(source: Source, names: string[], { table }: SampleSettings): Expression[] | undefined {
  const { name } = source.table;
  const wanted = names.map((column) => column.toLowerCase());
  const missing = wanted.find((column) => !allColumns(source.table).some((known) => known.name === column));
  if (table === name && missing) {
    throw new CheckError("config", `\`sample\` names the column ${missing}, which ${name} does not have. Correct it.`);
  }
  const applies = wanted.length > 0 && !missing && (table ?? name) === name;
  return applies ? wanted.map((column) => reference(source, column)) : undefined;
}

/** `sample.keys` stand, in order, for the partition keys that could not be traced. */
export function withHintedKeys(flow: Written, hints: SampleSettings): Written {
  const hinted = hintedColumns(flow.source, hints.keys ?? [], hints) ?? [];
  const unused = hinted.filter(({ id }) => !flow.partitionKeys.some((key) => key?.id === id));
  return { ...flow, partitionKeys: flow.partitionKeys.map((key) => key ?? unused.shift()) };
}
