// Numbers the combinations of some terms' values, so that a key or a group can be given one by its number.
import { grouped } from "../../../../numbers.js";
import { anyOf, type Chance, shuffled } from "../../../../profile/chance.js";
import { NULL_PARTITION } from "../../../../sql/partitions.js";
import type { Source } from "../../plan/expression.js";
import type { Filter } from "../reading.js";
import type { Recorded } from "../recorded.js";
import { idOf, type Slot, type Term } from "../terms.js";
import { type Candidate, pickerOf, type Row, type Tangle, withPartition } from "./candidates.js";

/** One combination: what each term comes to, by the term's id, and a way to get fields that give it. */
export type Combination = { labels: Map<string, string>; fields(outcome: boolean[], chance: Chance): Row };

export type Domain = {
  size: number;
  /** False if any index gives a new combination, even one beyond `size`. */
  isClosed: boolean;
  at(index: number): Combination;
  /** For a single term: the combination in which it comes to this value, if one can be had. */
  named?(value: string | null): Combination | undefined;
};

export type Materials = { tangles: Tangle[]; filter: Filter; recorded: Recorded };

const labelOf = (value: unknown): string => (value ? String(value) : NULL_PARTITION);
export const tangleOf = (term: Term, tangles: Tangle[]): Tangle | undefined =>
  tangles.find(({ terms }) => terms.some((one) => idOf(one) === idOf(term)));

export function domainOf(terms: Term[], materials: Materials): Domain {
  const { tangles, recorded } = materials;
  const digits = grouped(terms, (term) => String(tangleOf(term, tangles)?.slots[0]?.id ?? idOf(term))).map((some) => {
    const tangle = tangleOf(some[0] as Term, tangles);
    return tangle ? ofTangle(some, tangle, materials.filter) : ofField(some[0] as Term, recorded);
  });
  if (digits.length === 1) return digits[0] as Domain;
  const size = Math.min(
    Number.MAX_SAFE_INTEGER,
    digits.reduce((product, digit) => product * digit.size, 1),
  );
  const at = (index: number): Combination => {
    let rest = shuffled(index, size);
    return together(
      digits.map((digit) => {
        const own = rest % digit.size;
        rest = Math.floor(rest / digit.size);
        return digit.at(own);
      }),
    );
  };
  return { size, isClosed: true, at };
}

export const together = (parts: Combination[]): Combination => ({
  labels: new Map(parts.flatMap(({ labels }) => [...labels])),
  fields: (outcome, chance) => Object.assign({}, ...parts.map((part) => part.fields(outcome, chance)).reverse()),
});

function ofField(term: Term, recorded: Recorded): Domain {
  const slot = term.plain as Slot;
  const having = (value: Row[string]): Combination => ({
    labels: new Map([[idOf(term), labelOf(value)]]),
    fields: () => ({ [slot.id]: value }),
  });
  if (slot.isPartition) {
    const groups = partitionGroups([term], slot.source, slot.source.partitions, []);
    return { size: groups.length, isClosed: true, at: (index) => groups[index] as Combination };
  }
  const column = recorded.column(slot);
  const isClosed = slot.type === "boolean";
  return { size: isClosed ? 2 : column.size, isClosed, at: (index) => having(column.at(index)), named: having };
}

function ofTangle(terms: Term[], { candidates }: Tangle, filter: Filter): Domain {
  const resultsOf = ({ results }: Candidate): string[] => terms.map((term) => labelOf(results.get(idOf(term))));
  const groups = grouped(candidates, (one) => JSON.stringify(resultsOf(one))).map((some): Combination => {
    const labels = resultsOf(some[0] as Candidate);
    let pick: ReturnType<typeof pickerOf> | undefined;
    return {
      labels: new Map(terms.map((term, at) => [idOf(term), labels[at] ?? ""])),
      fields(outcome, chance) {
        pick ??= pickerOf(some, filter);
        return pick(outcome, chance);
      },
    };
  });
  // A made-up value often gives NULL where a real one would not, so that result is the last to be used.
  const hasNull = ({ labels }: Combination): number => Number([...labels.values()].includes(NULL_PARTITION));
  groups.sort((a, b) => hasNull(a) - hasNull(b));
  const named = (value: string | null) =>
    groups.find(({ labels }) => labels.get(idOf(terms[0] as Term)) === labelOf(value));
  return { size: groups.length, isClosed: true, at: (index) => groups[index] as Combination, named };
}

/** Groups some of a source's partitions by what terms over its partition columns come to. */
export function partitionGroups(
  terms: Term[],
  source: Source,
  partitions: string[][],
  tangles: Tangle[],
): (Combination & { partitions: string[][] })[] {
  const labelsOf = (values: string[]): [string, string][] => {
    const own = Object.entries(withPartition({}, source, values));
    return terms.map((term) => {
      const tried = () =>
        tangleOf(term, tangles)?.candidates.find(({ row }) => own.every(([id, value]) => row[id] === value));
      const value = term.plain ? own.find(([id]) => id === term.plain?.id)?.[1] : tried()?.results.get(idOf(term));
      return [idOf(term), labelOf(value)];
    });
  };
  return grouped(partitions, (values) => JSON.stringify(labelsOf(values))).map((some) => ({
    partitions: some,
    labels: new Map(labelsOf(some[0] ?? [])),
    fields: (_, chance) => withPartition({}, source, anyOf(some, chance)),
  }));
}
