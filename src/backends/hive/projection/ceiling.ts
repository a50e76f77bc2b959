import { accessOf } from "../../../estimate/occupancy.js";
import type { PartitionFiles } from "../../../model/measurement.js";
import type { Column } from "../../../model/table.js";
import { total } from "../../../numbers.js";
import { specOf } from "../../../sql/partitions.js";
import type { Observed } from "./estimate.js";
import { type Merge, merged } from "./merge.js";
import type { Weights } from "./weights.js";

type Evidence = {
  columns: Column[];
  observed: Observed[];
  weights: Weights;
  writers: number;
  writerRatio: [central: number, low: number, high: number];
  merge?: Merge;
};

/** A partition with so many rows in the sample shows how many writers reach it. */
const TELLING_ROWS = 20;
/** A larger ceiling would break a rule anyway. */
const MOST_FILES = 100_000;

/**
 * The worst that a thin sample could hide: a tiny file from every writer, in every partition that the survey expects.
 * Undefined if the partitions are not known.
 */
export function ceilingOf({
  observed,
  weights,
  columns,
  writers,
  writerRatio,
  merge,
}: Evidence): PartitionFiles[] | undefined {
  const reaches = observed.flatMap(({ rows }) =>
    total(rows) >= TELLING_ROWS ? accessOf(rows.length, total(rows), writers) : [],
  );
  const access = reaches.length > 0 ? reaches.reduce((most, one) => Math.max(most, one)) : writers;
  const tiny = Array<number>(Math.max(1, Math.round(access * writerRatio[2]))).fill(1);
  const sizes = merge ? merged(tiny, merge, Number) : tiny;
  const { expected } = weights;
  if (!expected || expected.length * sizes.length > MOST_FILES) return undefined;
  const known = (values: (string | undefined)[]): string[] =>
    values.map((value, index) => value ?? observed[0]?.values[index] ?? "");
  return expected.map(({ values }) => ({ spec: specOf(columns, known(values)), sizes }));
}
