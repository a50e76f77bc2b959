import type { SampleCoverage } from "../../../model/measurement.js";
import type { TableName } from "../../../model/statement.js";
import type { Design } from "../design/design.js";
import { render } from "../plan/expression.js";
import { rowsIn } from "./rates.js";
import { keysOf } from "./row-filter.js";
import type { Miniature } from "./store.js";

export function coverageOf(design: Design, miniature: Miniature): SampleCoverage {
  const { source } = design;
  const words = (expression: Parameters<typeof render>[0]): string => render(expression).replaceAll("`", "");
  const unit = "leader" in design ? design.on.map(({ own }) => own) : miniature.byGroup ? undefined : design.unit;
  const thinned = miniature.strata.filter(({ rate }) => rate > 0 && rate < 1);
  return {
    table: source.table.name,
    keys: "leader" in design ? [] : keysOf(design, miniature).map(words),
    unit: unit?.map(words).join(", ") || undefined,
    rows: Math.max(source.estimate.rows, rowsIn(miniature.strata), miniature.rows),
    sampledRows: miniature.rows,
    thinnedKeys: thinned.map(({ values, rows, rate }) => ({ key: values.join("/"), rows, rate })),
    wholeKeys: miniature.strata.filter(({ rate }) => rate === 1).length,
  };
}

/** Of all rows that the job reads. A table with no miniature counts whole. */
export function sampledShare(coverage: SampleCoverage[], rowsRead: ReadonlyMap<TableName, number>): number {
  const whole = [...rowsRead]
    .filter(([name]) => !coverage.some(({ table }) => table === name))
    .reduce((sum, [, rows]) => sum + rows, 0);
  const total = (figure: "rows" | "sampledRows"): number =>
    coverage.reduce((sum, source) => sum + source[figure], whole);
  return coverage.length > 0 ? total("sampledRows") / Math.max(1, total("rows")) : 1;
}
