import { type ColumnScope, type Expression, expressionOf, type Source } from "./expression.js";
import type { Operator } from "./plan.js";

/** A step of a query whose result for one row depends on the other rows with the same keys. */
export type Grouping = {
  kind: "aggregate" | "window" | "join";
  /** Undefined stands for a key that cannot be traced to the sources. */
  keys: (Expression | undefined)[];
  /** Whether a group must keep all its rows, as when a later filter tests the result or the result is a list. */
  needsAllRows: boolean;
  /** For a full join: the flows on its other sides. */
  peers?: RowFlow[];
};

export type Join = { partner: RowFlow; isInner: boolean; on: { own?: Expression; partner?: Expression }[] };

/** One route by which a source's rows reach an operator. The other sides of each join on it are its `partner`s. */
export type RowFlow = {
  source: Source;
  /** The operator's output columns, in order, as expressions over the sources. */
  columns: ColumnScope;
  groupings: Grouping[];
  joins: Join[];
  limit?: number;
  /** Set after a step that adds rows, or drops them by a test that a query on the source would not repeat. */
  altersRows?: true;
  /** The expressions by which any shuffle so far has assigned rows to reducers. */
  spreadBy?: (Expression | undefined)[];
  /** Those of the last shuffle alone. */
  lastSpreadBy?: (Expression | undefined)[];
  /** The keys of the last shuffle. */
  shuffledBy?: (Expression | undefined)[];
};

export function sourcesIn(flow: RowFlow): Source[] {
  return [flow.source, ...flow.joins.flatMap(({ partner }) => sourcesIn(partner))];
}

/** The groupings whose groups a sample must keep whole. A window counts only if a later filter tests its result. */
export function wholeGroupings({ groupings }: RowFlow): Grouping[] {
  return groupings.filter(({ kind, needsAllRows }) => kind !== "window" || needsAllRows);
}

/** The flows out of a join. Of the sides whose rows it preserves, the one of most `weight` carries the flow on. */
export function joinFlows({ details }: Operator, sides: RowFlow[][], weight: (source: Source) => number): RowFlow[] {
  const conditions = [...JSON.stringify(details["condition map:"]).matchAll(/([A-Z][\w ]*?) ?Join ?(\d+) to (\d+)/g)];
  const isFull = conditions.some(([, kind]) => /^(?:Full )?Outer/.test(kind ?? ""));
  const optional = conditions.flatMap(([, kind = "", left, right]) =>
    kind === "Inner" ? [] : Number(kind.startsWith("Right") ? left : right),
  );
  const sizeOf = (side: number): number => (sides[side] ?? []).reduce((sum, { source }) => sum + weight(source), 0);
  const preserved = [...sides.keys()].filter((side) => isFull || !optional.includes(side));
  const drivers = isFull ? preserved : preserved.sort((a, b) => sizeOf(b) - sizeOf(a)).slice(0, 1);

  return drivers.flatMap((side) =>
    (sides[side] ?? []).map((flow) => {
      const others = sides.flatMap((flows, index) => (index === side ? [] : flows.map((other) => ({ other, index }))));
      const partners = isFull ? [] : others.filter(({ other }) => other.source !== flow.source);
      const joins = partners.map(({ other, index }) => ({
        partner: other,
        isInner: !optional.includes(index),
        on: (flow.shuffledBy ?? []).map((own, key) => ({ own, partner: other.shuffledBy?.[key] })),
      }));
      const selfJoins = others
        .filter(({ other }) => other.source === flow.source)
        .flatMap(({ other }) => selfJoin(flow, other));
      const peers = others.map(({ other }) => other);
      const fullJoin: Grouping[] = isFull
        ? [{ kind: "join", keys: flow.shuffledBy ?? [], needsAllRows: true, peers }]
        : [];
      const columnOf = (name: string): Expression | undefined => {
        const [, from, text = ""] = /^(\d+):(.*)$/s.exec(details["columnExprMap:"]?.[name] ?? "") ?? [];
        if (Number(from) === side) return expressionOf(text, flow.columns);
        const [other, second] = sides[Number(from)] ?? [];
        const value = other && expressionOf(text, other.columns);
        const key = value ? (other.shuffledBy ?? []).findIndex((shuffled) => shuffled?.id === value.id) : -1;
        if (key >= 0) return flow.shuffledBy?.[key];
        return !second && partners.some((partner) => partner.other === other) ? value : undefined;
      };
      return {
        ...flow,
        columns: new Map((details["outputColumnNames:"] ?? []).map((name: string) => [name, columnOf(name)])),
        groupings: [...flow.groupings, ...selfJoins, ...fullJoin],
        joins: [
          ...flow.joins,
          ...joins,
          ...peers.filter((peer) => peer.source === flow.source).flatMap((peer) => peer.joins),
        ],
      } as RowFlow;
    }),
  );
}

/** Both sides of a self-join read one sample, which must keep whole the join's keys and the other side's groups. */
function selfJoin(flow: RowFlow, other: RowFlow): Grouping[] {
  const keys = (flow.shuffledBy ?? []).filter((key, index) => key && key.id === other.shuffledBy?.[index]?.id);
  return [...wholeGroupings(other), { kind: "join", keys, needsAllRows: true }];
}
