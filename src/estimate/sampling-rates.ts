import { total } from "../numbers.js";

/** The rows of a source that have one value of the keys. `id` is a hash of the values, for use in SQL. */
export type Stratum = { id: number; values: string[]; rows: number; units: number };

/** A rate of 1 keeps a key whole, and 0 leaves it out. */
export type SampledStratum = Stratum & { rate: number };

export type SampleDemand = {
  /** The most tasks that may write what comes of these rows. */
  writers: number;
  /** Multiplies the size of the sample, when an earlier one proved too thin. */
  boost: number;
};

const WANTED_SHARE = 0.04;
/** More files than this cost time, and tell little that the measured keys do not. */
const WANTED_FILES = 2000;
const ALWAYS_MEASURED = 8;
/** A longer list of keys would make the copy's SQL slow to compile. */
const MOST_LISTED = 10_000;

export const rowsIn = (strata: Stratum[]): number => total(strata.map(({ rows }) => rows));
export const rowsKept = (strata: SampledStratum[]): number => total(strata.map(({ rows, rate }) => rows * rate));

/** With 5 units for each writer, a writer goes without a row less than once in a hundred times. */
export const minUnits = ({ writers, boost }: SampleDemand): number => Math.max(100, 5 * writers) * boost;

/** Keeps about the same number of units of each key, so that tail keys stay whole. `strata` are hottest first. */
export function stratifiedRates(strata: Stratum[], demand: SampleDemand, maySkipKeys: boolean): SampledStratum[] {
  const measured = new Set(maySkipKeys ? spreadOverRanks(strata, demand.writers) : strata);
  const least = minUnits(demand);
  const withCap = (cap: number): SampledStratum[] =>
    capped(strata, cap, floorRate(strata, demand)).map((rated, index) =>
      measured.has(strata[index] as Stratum) ? rated : { ...rated, rate: 0 },
    );
  const affordable = [8, 4, 2]
    .map((times) => withCap(least * times))
    .find((rated) => rowsKept(rated) <= WANTED_SHARE * rowsIn(strata));
  return affordable ?? withCap(least);
}

/** One rate for all keys, for units that span keys or sources. The hottest key still reaches every writer. */
export function uniformRate(strata: Stratum[], demand: SampleDemand): number {
  const units = Math.max(1, ...strata.slice(0, 100).map((stratum) => stratum.units));
  return rounded(Math.max((4 * minUnits(demand)) / units, 2 * floorRate(strata, demand)));
}

/** Keeps a few rows of every group. A join may drop most of them, so it takes more. */
export function ratesByGroup(strata: Stratum[], { boost }: SampleDemand, isJoined: boolean): SampledStratum[] {
  return capped(strata, (isJoined ? 100 : 12) * boost, 0);
}

function capped(strata: Stratum[], cap: number, floor: number): SampledStratum[] {
  return strata.map((stratum, rank) => ({
    ...stratum,
    rate: rank < MOST_LISTED ? rounded(Math.max(cap / stratum.units, floor)) : 1,
  }));
}

/** Hot keys keep enough rows to show how well a large file compresses. */
function floorRate(strata: Stratum[], { boost }: SampleDemand): number {
  return Math.min(0.02, 250_000 / rowsIn(strata)) * boost;
}

/** Up to the next of a few steps, so that the copy can list the keys of each rate together. */
function rounded(rate: number): number {
  return Math.min(1, 2 ** (Math.ceil(3 * Math.log2(rate)) / 3));
}

/** The hottest keys, and others at even steps down to the rarest, until the files are few enough. */
function spreadOverRanks(strata: Stratum[], writers: number): Stratum[] {
  const filesOf = (chosen: Stratum[]): number => total(chosen.map(({ units }) => Math.min(units, writers)));
  const hottest = Math.max(1, Math.min(ALWAYS_MEASURED, Math.floor(WANTED_FILES / writers)));
  for (let step = 1; ; step = Math.ceil(step * 1.3)) {
    const chosen = strata.filter((_, rank) => rank < hottest || (strata.length - 1 - rank) % step === 0);
    if (filesOf(chosen) <= WANTED_FILES || chosen.length <= hottest + ALWAYS_MEASURED) return chosen;
  }
}

export const HASH_RANGE = 2 ** 30;
export const BUCKETS = 64;

export function estimateDistinct(leastHashes: number[]): number {
  const empty = BUCKETS - leastHashes.length;
  if (empty > BUCKETS / 8) return Math.round(-BUCKETS * Math.log(empty / BUCKETS));
  const sum = leastHashes.reduce((total, hash) => total + (hash + 1) / HASH_RANGE, empty);
  return Math.round((BUCKETS * (BUCKETS - 1)) / sum);
}
