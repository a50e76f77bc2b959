import type { Expression, Scope, Source } from "./expression.js";

/** A step whose result for a row depends on the other rows with the same keys. */
export type Grouping = {
  kind: "aggregate" | "window" | "join";
  /** Undefined stands for a key that cannot be traced to the sources. */
  keys: (Expression | undefined)[];
  /** Whether it matters how many rows a group has: a later filter tests the result, or the result is a list. */
  needsAllRows: boolean;
  /** For a full join: the flows on its other sides. */
  peers?: Flow[];
};

export type Join = { partner: Flow; isInner: boolean; on: { own?: Expression; partner?: Expression }[] };

/** One way by which the rows of a source reach an operator. At a join, the other sides become its partners. */
export type Flow = {
  source: Source;
  /** In the operator's order. */
  columns: Scope;
  groupings: Grouping[];
  joins: Join[];
  limit?: number;
  /** The keys of the last shuffle. */
  shuffledBy?: (Expression | undefined)[];
};

/** The flow's own source and those of all its partners. */
export function sourcesIn(flow: Flow): Source[] {
  return [flow.source, ...flow.joins.flatMap(({ partner }) => sourcesIn(partner))];
}

/** The groupings that would give another result if a sample held only some rows of a group. */
export function bindingsOf({ groupings }: Flow): Grouping[] {
  return groupings.filter(({ kind, needsAllRows }) => kind !== "window" || needsAllRows);
}
