import { CheckError } from "../../../errors.js";
import { SAMPLE_SIZE } from "../../../estimate/constants.js";
import { allColumns } from "../../../model/table.js";
import type { SampleHints } from "../../../model/variant.js";
import { type Expression, reference, type Source, sourcesOf } from "../plan/expression.js";
import { type Join, type RowFlow, sourcesIn, wholeGroupings } from "../plan/flow.js";
import type { OutputFlow } from "../plan/lineage.js";
import { isPlainCopy } from "./plain-copy.js";

/** A stratified sample of a source: each value of `keys` is a stratum, and rows are chosen by a hash of `unit`. */
export type StratifiedDesign = {
  source: Source;
  keys: Expression[];
  /** The columns whose rows stay together. Undefined samples single rows. Empty means that no columns would do. */
  unit?: Expression[];
  /** Set if the job only counts or sums these groups. The sample may then keep a few rows of every group. */
  groups?: Expression[];
  /** The joins that are needed because `keys`, `unit` or `groups` use columns of other tables. */
  lookups: Join[];
  /** The other sources of a full outer join, which must all be sampled at the same rate. */
  peers: Source[];
  /** Whether a join may drop some of the rows that are kept for `groups`. */
  isJoined: boolean;
  /** Whether some strata may be left out of the sample, and their partitions estimated from the others. */
  maySkipKeys: boolean;
  /** Whether the job does little but copy rows into their keys' partitions, wherever in their files the rows stand. */
  isPlainCopy: boolean;
};

/** The sample of a large source that is joined to another: the rows that match a row in the `leader`'s miniature. */
export type SemiJoinDesign = { source: Source; leader: SampleDesign; on: { own: Expression; leader: Expression }[] };

export type SampleDesign = StratifiedDesign | SemiJoinDesign;

export function largeAmong(sources: Source[]): (source: Source) => boolean {
  const largest = Math.max(...sources.map(({ bytes }) => bytes));
  return ({ bytes }) => bytes > largest * SAMPLE_SIZE.largeSourceShare;
}

/** How to sample each source, given the flows into each output of a script. A source with no design is read whole. */
export function designsFor(outputs: OutputFlow[][], hints: SampleHints, withKeys: boolean): Map<Source, SampleDesign> {
  const flows = outputs.flat();
  const isLarge = largeAmong(flows.flatMap(sourcesIn));
  const joins = flows.flatMap(joinsIn);
  const designs = new Map<Source, SampleDesign | undefined>();
  const designOf = (source: Source): SampleDesign | undefined => {
    if (designs.has(source)) return designs.get(source);
    // A placeholder, which ends the recursion if two sources would each be the other's leader.
    designs.set(source, undefined);
    const driven = flows.filter((flow) => flow.source === source);
    const joined = joins.filter(({ partner }) => partner.source === source);
    const siblings = outputs.filter((output) => output.some((flow) => flow.source === source)).flat();
    if (joined.length > 0)
      designs.set(source, isLarge(source) ? semiJoinDesign(source, joined, driven, designOf) : undefined);
    else if (siblings.flatMap(sourcesIn).some(isLarge))
      designs.set(source, stratifiedDesign(source, driven, siblings, hints, withKeys));
    return designs.get(source);
  };
  return new Map(
    flows.flatMap(sourcesIn).flatMap((source) => [designOf(source) ?? []].flat().map((design) => [source, design])),
  );
}

export const joinsIn = ({ joins }: RowFlow): Join[] => joins.flatMap((join) => [join, ...joinsIn(join.partner)]);

const isOver = (expression: Expression | undefined, sources: Source[]): expression is Expression =>
  !!expression && sourcesOf(expression).every((source) => sources.includes(source));

const varies = (expression: Expression): boolean => sourcesOf(expression).length > 0;

const distinct = (expressions: Expression[]): Expression[] => [
  ...new Map(expressions.map((one) => [one.id, one])).values(),
];

/** Sorts keys, since Hive may reorder a GROUP BY's keys, and a new order would change the miniature's fingerprint. */
const inOneOrder = (expressions: Expression[]): Expression[] => expressions.toSorted((a, b) => (a.id < b.id ? -1 : 1));

const holds = (keys: (Expression | undefined)[], { id }: Expression): boolean => keys.some((key) => key?.id === id);

function semiJoinDesign(
  source: Source,
  joins: Join[],
  driven: RowFlow[],
  designOf: (source: Source) => SampleDesign | undefined,
): SemiJoinDesign | undefined {
  const groupings = [...joins.map(({ partner }) => partner), ...driven].flatMap(wholeGroupings);
  const candidates = (joins[0]?.on ?? []).flatMap(({ own: leader, partner: own }) =>
    leader && varies(leader) && isOver(own, [source]) && groupings.every(({ keys }) => holds(keys, own))
      ? { own, leader }
      : [],
  );
  const shared = candidates.filter(({ own, leader }) =>
    joins.every(({ on }) => on.some((pair) => pair.partner?.id === own.id && pair.own?.id === leader.id)),
  );
  const [leading] = shared.flatMap(({ leader }) => sourcesOf(leader));
  const on = leading ? shared.filter(({ leader }) => isOver(leader, [leading])) : [];
  const leader = leading && on.length > 0 ? designOf(leading) : undefined;
  return leader && { source, leader, on };
}

export function stratifiedDesign(
  source: Source,
  flows: OutputFlow[],
  siblings: OutputFlow[],
  hints: SampleHints,
  withKeys: boolean,
): StratifiedDesign {
  const joins = joinsUsableAsLookups(source, flows);
  const reachable = [source, ...joins.map(({ partner }) => partner.source)];
  const usable = (expressions: (Expression | undefined)[]): Expression[] =>
    distinct(expressions.filter((expression) => isOver(expression, reachable)).filter(varies));

  const keys = withKeys ? usable(flows.flatMap(({ partitionKeys }) => partitionKeys)) : [];
  const groupings = flows.flatMap(wholeGroupings);
  const fullJoins = groupings.filter(({ peers }) => peers);
  const candidates = usable((fullJoins[0] ?? groupings[0])?.keys ?? []);
  const shared = candidates.filter((key) => groupings.every((grouping) => holds(grouping.keys, key)));
  // Both sides of a full outer join sample the same keys only if each side hashes every column of the join key.
  const ofFullJoin = fullJoins.some((join) => join.keys.length !== shared.length) ? [] : shared;
  const inferred = fullJoins.length > 0 ? ofFullJoin : inOneOrder(shared);
  const unit =
    hintedColumns(source, hints.unit ? [hints.unit] : [], hints) ?? (groupings.length > 0 ? inferred : undefined);

  const lastGroups = flows.map((flow) => {
    const keyed = wholeGroupings(flow).filter((grouping) => grouping.keys.length > 0);
    const last = keyed.findLast((grouping) => grouping.keys.every((key) => isOver(key, reachable)));
    return keyed.length === 0 ? [] : last?.keys;
  });
  const onlyTotals = groupings.length > 0 && groupings.every(({ needsAllRows }) => !needsAllRows);
  const maySampleGroups = withKeys && onlyTotals && !lastGroups.includes(undefined);
  const groups = maySampleGroups ? inOneOrder(usable([...keys, ...lastGroups.flat()])) : undefined;

  const isKeyed = ({ partitionKeys }: OutputFlow): boolean =>
    partitionKeys.every((key) => key && (key.literal !== undefined || holds(keys, key))) &&
    keys.every((key) => holds(partitionKeys, key));
  const maySkipKeys = siblings.every((flow) => flow.source === source && isKeyed(flow));
  return {
    source,
    keys,
    unit,
    groups,
    lookups: neededOf(joins, [...keys, ...(unit ?? []), ...(groups ?? [])]),
    peers: fullJoins.flatMap(({ peers = [] }) => peers.map((peer) => peer.source)).filter((peer) => peer !== source),
    isJoined: groups !== undefined && flows.some((flow) => flow.joins.length > 0),
    maySkipKeys,
    isPlainCopy: maySkipKeys && withKeys && !unit && flows.every(isPlainCopy),
  };
}

/** The joins that the sampling query can repeat: both sides' keys are traced, and use only tables joined before. */
function joinsUsableAsLookups(source: Source, flows: RowFlow[]): Join[] {
  const usable: Join[] = [];
  for (const join of flows.flatMap(({ joins }) => joins)) {
    const reached = [source, ...usable.map(({ partner }) => partner.source)];
    const isKnown =
      join.on.length > 0 &&
      join.on.every(({ own, partner }) => isOver(own, reached) && isOver(partner, [join.partner.source]));
    // The lookup may drop unmatched rows only if every flow of the source goes through this inner join.
    const isInner = join.isInner && flows.every(({ joins }) => joins.includes(join));
    if (isKnown && !reached.includes(join.partner.source)) usable.push({ ...join, isInner });
  }
  return usable;
}

function neededOf(joins: Join[], expressions: Expression[]): Join[] {
  const needed = new Set(expressions.flatMap(sourcesOf));
  for (const { partner, on } of joins.toReversed()) {
    if (needed.has(partner.source))
      for (const source of on.flatMap(({ own }) => (own ? sourcesOf(own) : []))) needed.add(source);
  }
  return joins.filter(({ partner }) => needed.has(partner.source));
}

export const stratumKeys = (design: StratifiedDesign, { byGroup }: { byGroup: boolean }): Expression[] =>
  (byGroup && design.groups) || design.keys;

/** The columns that the `sample` config names, as expressions. Undefined if it names none of this source's. */
function hintedColumns(source: Source, names: string[], { table }: SampleHints): Expression[] | undefined {
  const { name } = source.table;
  const wanted = names.map((column) => column.toLowerCase());
  const missing = wanted.find((column) => !allColumns(source.table).some((known) => known.name === column));
  if (table === name && missing)
    throw new CheckError("config", `\`sample\` names the column ${missing}, which ${name} does not have. Correct it.`);
  const applies = wanted.length > 0 && !missing && (table ?? name) === name;
  return applies ? wanted.map((column) => reference(source, column)) : undefined;
}

/** Fills in the partition keys that could not be traced with the columns of `sample.keys`, in order. */
export function withHintedKeys(flow: OutputFlow, hints: SampleHints): OutputFlow {
  const hinted = hintedColumns(flow.source, hints.keys ?? [], hints) ?? [];
  const unused = hinted.filter(({ id }) => !flow.partitionKeys.some((key) => key?.id === id));
  return { ...flow, partitionKeys: flow.partitionKeys.map((key) => key ?? unused.shift()) };
}
