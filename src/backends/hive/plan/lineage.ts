import { CheckError } from "../../../errors.js";
import type { Overrides } from "../../../model/settings.js";
import type { TableName } from "../../../model/statement.js";
import { valuesInPath } from "../../../sql/partitions.js";
import {
  type ColumnScope,
  conjuncts,
  constant,
  type Expression,
  expressionOf,
  listItems,
  type Source,
} from "./expression.js";
import { type Grouping, joinFlows, type RowFlow } from "./flow.js";
import { type Operator, SCAN, SHUFFLE, tableOf } from "./plan.js";
import { scopeOf } from "./source.js";

/** Settings for a query plan that is easy to trace: every join is a shuffle, and no two scans are shared. */
export const PLAIN_PLAN: Overrides = {
  "hive.auto.convert.join": false,
  "hive.auto.convert.sortmerge.join": false,
  "hive.ignore.mapjoin.hint": true,
  "hive.optimize.shared.work": false,
  "hive.optimize.joinreducededuplication": false,
  "hive.optimize.correlation": false,
  "hive.optimize.skewjoin": false,
  "hive.optimize.sort.dynamic.partition": false,
  "hive.optimize.sort.dynamic.partition.threshold": -1,
  "hive.tez.dynamic.semijoin.reduction": false,
  "hive.tez.dynamic.partition.pruning": false,
  "hive.stats.column.autogather": false,
};

/** A flow that ends in a table, with that table's column names and the expression behind each partition column. */
export type OutputFlow = RowFlow & { partitionKeys: (Expression | undefined)[] };

export type Origins = {
  sources: ReadonlyMap<TableName, Source>;
  /** The flows that earlier statements wrote into each twin, so that tracing continues through intermediate tables. */
  twins: ReadonlyMap<TableName, OutputFlow[]>;
  weight: (source: Source) => number;
};

const MOST_FLOWS = 500;
const LIST_AGGREGATE = /^(?:collect_|ngrams|context_ngrams|histogram_numeric|ds_)/i;

export function flowsInto(sink: Operator, origins: Origins): OutputFlow[] {
  const known = new Map<Operator, RowFlow[]>();
  const flowsOf = (operator: Operator): RowFlow[] => {
    const flows = known.get(operator) ?? trace(operator, flowsOf, origins);
    if (flows.length > MOST_FLOWS)
      throw new CheckError("unprojectable", `Its rows come by over ${MOST_FLOWS} routes. Run it with --whole.`);
    known.set(operator, flows);
    return flows;
  };
  const properties = sink.details["table:"]?.["properties:"] ?? {};
  const partitionColumns: string[] = properties.partition_columns?.split("/").filter(Boolean) ?? [];
  const dataColumns: string[] = properties.columns?.split(",") ?? [];
  const staticPath: string = sink.details["Static Partition Specification:"] ?? "";
  const fixed = valuesInPath(staticPath, staticPath.split("/").filter(Boolean).length).map(constant);
  return flowsOf(sink).map((flow) => {
    const values = [...flow.columns.values()];
    const partitionKeys = partitionColumns.map(
      (_, index) => fixed[index] ?? values[dataColumns.length + index - fixed.length],
    );
    const dataValues = dataColumns.map((_, index) => values[index]);
    const columns = named([...dataColumns, ...partitionColumns], [...dataValues, ...partitionKeys]);
    return { ...flow, columns, partitionKeys };
  });
}

function trace(operator: Operator, flowsOf: (operator: Operator) => RowFlow[], origins: Origins): RowFlow[] {
  const { type, parents } = operator;
  const table = type === SCAN && tableOf(operator);
  if (table) {
    const source = origins.sources.get(table);
    return source ? [{ source, columns: scopeOf(source), groupings: [], joins: [] }] : (origins.twins.get(table) ?? []);
  }
  if (/^(?:Merge )?Join Operator$/.test(type)) {
    const tagOf = ({ details }: Operator): number => Number(details["tag:"]);
    const sides = Array.from({ length: Math.max(...parents.map(tagOf)) + 1 }, (_, tag) =>
      parents.filter((parent) => tagOf(parent) === tag).flatMap(flowsOf),
    );
    return joinFlows(operator, sides, origins.weight);
  }
  // A lateral view's UDTF parent is skipped, since the columns that it generates cannot be traced to a source.
  const inputs = type === "Lateral View Join Operator" ? parents.filter((parent) => !generatesRows(parent)) : parents;
  return inputs
    .flatMap(flowsOf)
    .map((flow) => through(operator, altersRows(operator, flow) ? { ...flow, altersRows: true } : flow));
}

/** Hive moves a filter on the generated columns to between the UDTF and its lateral view's join. */
const generatesRows = ({ type, parents }: Operator): boolean =>
  type === "UDTF Operator" || (type === "Filter Operator" && parents.some(generatesRows));

function altersRows({ type, details, parents: [parent] }: Operator, { source }: RowFlow): boolean {
  if (type !== "Filter Operator") return /^(?:Lateral View Join|UDTF|Transform) Operator$/.test(type);
  const [repeated, otherUse] = source.filters;
  const isOnScan = parent?.type === SCAN && tableOf(parent) === source.table.name;
  return !isOnScan || !!otherUse || repeated?.length !== conjuncts(details["predicate:"] ?? "").length;
}

function through({ type, details }: Operator, flow: RowFlow): RowFlow {
  const evaluate = (list?: string): (Expression | undefined)[] =>
    listItems(list).map((text) => expressionOf(text, flow.columns));
  const outputs: string[] = details["outputColumnNames:"] ?? [];
  const grouped = (grouping: Grouping): Grouping[] => [...flow.groupings, grouping];
  switch (type) {
    case "Select Operator":
      return details["expressions:"] ? { ...flow, columns: named(outputs, evaluate(details["expressions:"])) } : flow;
    case SHUFFLE: {
      const sent = Object.entries<string>(details["columnExprMap:"] ?? {});
      const columns = new Map(sent.map(([name, text]) => [name, expressionOf(text, flow.columns)]));
      const lastSpreadBy = evaluate(details["Map-reduce partition columns:"]);
      const spreadBy = [...(flow.spreadBy ?? []), ...lastSpreadBy];
      return { ...flow, columns, spreadBy, lastSpreadBy, shuffledBy: evaluate(details["key expressions:"]) };
    }
    case "Group By Operator": {
      const keys = evaluate(details["keys:"]);
      const needsAllRows = (details["aggregations:"] ?? []).some((call: string) => LIST_AGGREGATE.test(call));
      // GROUPING SETS replace some keys with NULL, so the keys become untraceable and a group may span all rows.
      const columns = named(outputs, details["grouping sets:"] ? [] : keys);
      const rollup: Grouping[] = details["grouping sets:"] ? [{ kind: "aggregate", keys: [], needsAllRows }] : [];
      return { ...flow, columns, groupings: [...grouped({ kind: "aggregate", keys, needsAllRows }), ...rollup] };
    }
    case "PTF Operator": {
      const window = details["Function definitions:"]?.at(-1)?.["Windowing table definition"];
      const keys = evaluate(window?.["partition by:"]);
      return { ...flow, groupings: grouped({ kind: "window", keys, needsAllRows: false }) };
    }
    case "Filter Operator": {
      const testsAResult = conjuncts(details["predicate:"] ?? "").some((text) => !expressionOf(text, flow.columns));
      return testsAResult
        ? { ...flow, groupings: flow.groupings.map((grouping) => ({ ...grouping, needsAllRows: true })) }
        : flow;
    }
    case "Lateral View Join Operator":
      return { ...flow, columns: named(outputs, [...flow.columns.values()]) };
    case "UDTF Operator":
    case "Transform Operator":
      return { ...flow, columns: new Map() };
    case "Limit":
      return { ...flow, limit: Math.min(flow.limit ?? Infinity, Number(details["Number of rows:"])) };
    default:
      return flow;
  }
}

function named(names: string[], values: (Expression | undefined)[]): ColumnScope {
  return new Map(names.map((name, index) => [name, values[index]]));
}
