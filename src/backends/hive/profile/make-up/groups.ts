// Decides what the rows of one key value have in common: the groups that a job forms, or the values of its shuffle.
import { MADE_UP, SAMPLE_SIZE } from "../../../../estimate/constants.js";
import { total } from "../../../../numbers.js";
import { resized, rowsOf, rowsOfEach, valuesOf } from "../../../../profile/bands.js";
import { byWeight, type Chance, roundedByChance } from "../../../../profile/chance.js";
import { inRows, type Reading, without } from "../reading.js";
import type { Term } from "../terms.js";
import {
  type Combination,
  type Domain,
  domainOf,
  type Materials,
  partitionGroups,
  tangleOf,
  together,
} from "./domain.js";
import { combinationsIn, type KeyValue } from "./strata.js";

/** How the rows of one key value are made: in `units` units, of which at most `available` can be told apart. */
export type Units = {
  units: number;
  available: number;
  /** The mean number of rows that are made for one. */
  rowsOfEach: number;
  /** Gives the unit with this index: the values that its rows share, and the number of its rows. */
  unitAt(index: number, chance: Chance): { shared?: Combination; rows: number };
};

export function unitsOf(keyValues: KeyValue[], reading: Reading, materials: Materials): Units[] {
  return reading.unit ? groupsOf(keyValues, reading, materials) : singleRows(keyValues, reading, materials);
}

/** Each row is a unit. If the shuffle's columns depend on the key, a key value's rows have only some of their values. */
function singleRows(keyValues: KeyValue[], reading: Reading, materials: Materials): Units[] {
  const spread = reading.spread.filter(
    (term) => !materials.tangles.some(({ slots }) => slots.some(({ id }) => id === term.plain?.id)),
  );
  const { counts, byChance } = combinationsIn(keyValues, spread, reading, materials);
  const domain = total(counts) < MADE_UP.dependence * byChance ? domainOf(spread, materials) : undefined;
  let first = 0;
  return keyValues.map(({ rows }, at) => {
    const [start, count] = [first, counts[at] ?? 1];
    first += count;
    const shared = (chance: Chance) => domain?.at((start + Math.floor(chance() * count)) % domain.size);
    return {
      units: rows,
      available: rows,
      rowsOfEach: 1,
      unitAt: (_, chance) => ({ shared: shared(chance), rows: 1 }),
    };
  });
}

/** The terms of a group that are still free once the partition key is given. */
export function freeTerms({ unit = [], keys, links }: Reading, { tangles }: Pick<Materials, "tangles">): Term[] {
  const isOfKey = (term: Term): boolean =>
    keys.some((key) => (tangleOf(key, tangles) ?? key) === tangleOf(term, tangles));
  // A joined row follows from its key, so its fields tell no more groups apart than that key does.
  const looked = links.filter(
    ({ pairs }) =>
      pairs.length > 0 &&
      without(
        pairs.map(({ own }) => own),
        unit,
      ).length === 0,
  );
  const isLookedUp = ({ slots }: Term): boolean =>
    slots.every(({ source }) => looked.some(({ filter }) => filter.source === source));
  return without(unit, keys).filter((term) => !isOfKey(term) && !isLookedUp(term));
}

/** Each group is a unit, and has one key value. A job that only totals its groups needs few rows of each. */
function groupsOf(keyValues: KeyValue[], reading: Reading, materials: Materials): Units[] {
  const { recorded, tangles } = materials;
  const { unit = [], keys, design } = reading;
  const free = freeTerms(reading, materials);
  const terms = inRows(reading, free);
  const domain = domainOf(terms, materials);
  const allRows = total(keyValues.map(({ rows }) => rows));
  const recordedBands = recorded.countsOf(reading, inRows(reading, unit)).bands;
  const bands = resized(recordedBands, allRows / rowsOf(recordedBands));
  // Where a group may have rows under several key values, as a user may, each value gets its share of the groups.
  const spansKeys = without(keys, unit).length > 0;
  const { counts } = combinationsIn(keyValues, spansKeys ? [] : without(unit, keys), reading, materials);
  const isKeyJoined = keys.some(({ slots }) => slots.some(({ source }) => source !== design.source));
  const taken = spansKeys || isKeyJoined ? new Set<number>() : undefined;
  const pickBand = byWeight(bands, ([values]) => values);
  const known = new Map<string[][], Combination[]>();
  const most = design.groups ? SAMPLE_SIZE.rowsPerGroup : MADE_UP.rowsOfGroup;

  return keyValues.map(({ rows, partitions }, at) => {
    const parts = known.get(partitions) ?? partitionGroups(without(free, terms), design.source, partitions, tangles);
    known.set(partitions, parts);
    const share = (valuesOf(bands) * parts.length * rows) / allRows;
    const units = spansKeys ? Math.max(1, Math.min(rows, Math.round(share))) : (counts[at] ?? 1);
    const scale = rows / units / (rowsOf(bands) / valuesOf(bands));
    const capped = (each: number): number => Math.max(1, Math.min(most, each * scale));
    const stride = Math.max(1, (domain.size * parts.length) / units);
    return {
      units,
      available: domain.isClosed ? Math.min(units, domain.size * parts.length) : units,
      rowsOfEach: total(bands.map((band) => band[0] * capped(rowsOfEach(band)))) / valuesOf(bands),
      unitAt(index, chance) {
        const wanted = Math.floor((Math.floor(index / parts.length) + chance()) * (domain.isClosed ? 1 : stride));
        const own = domain.at(freeIndex(wanted, domain, taken));
        const shared = together([parts[index % parts.length] as Combination, own]);
        return { shared, rows: roundedByChance(capped(rowsOfEach(pickBand(chance))), chance) };
      },
    };
  });
}

/** The next index that no other key value has `taken`, for as long as there is one. */
function freeIndex(wanted: number, { size, isClosed }: Domain, taken?: Set<number>): number {
  if (!taken) return isClosed ? wanted % size : wanted;
  const index = isClosed ? taken.size : wanted;
  let free = index;
  while (taken.has(free)) free += 1 + (free % 97);
  taken.add(free);
  return isClosed ? free % size : free;
}
