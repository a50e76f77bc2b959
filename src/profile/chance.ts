/** Numbers in [0, 1) that follow from a seed, so that a check makes up the same rows each time. */
export type Chance = () => number;

function mixedWith(state: number, part: number): number {
  const half = Math.imul(state ^ part ^ (state >>> 16), 0x85ebca6b);
  return Math.imul(half ^ (half >>> 13), 0xc2b2ae35);
}

/** Scrambles whole numbers into one number in [0, 1). It runs for each letter of each made-up text, so it builds no list. */
export function scrambled(...numbers: number[]): number {
  let state = 0x9e3779b9;
  for (const number of numbers) state = mixedWith(mixedWith(state, number >>> 0), Math.floor(number / 2 ** 32));
  return ((state ^ (state >>> 16)) >>> 0) / 2 ** 32;
}

export function chanceFrom(seed: number): Chance {
  let draws = 0;
  return () => scrambled(seed, draws++, 1);
}

export const anyOf = <Item>(items: Item[], chance: Chance): Item => items[Math.floor(chance() * items.length)] as Item;

/** Rounds up or down at random, so that a sum of such numbers is not biased. */
export const roundedByChance = (value: number, chance: Chance): number => Math.floor(value + chance());

/** Gives a function that picks an item in proportion to its weight. */
export function byWeight<Item>(items: Item[], weightOf: (item: Item) => number): (chance: Chance) => Item {
  let sum = 0;
  const ends = items.map((item) => {
    sum += weightOf(item);
    return sum;
  });
  return (chance) => {
    const point = chance() * sum;
    let [low, high] = [0, items.length - 1];
    while (low < high) {
      const middle = (low + high) >> 1;
      if ((ends[middle] ?? 0) > point) high = middle;
      else low = middle + 1;
    }
    return items[low] as Item;
  };
}

const MERSENNE_PRIME = 2n ** 61n - 1n;

/** Maps the numbers below `size` onto themselves, one to one and far from in order. */
export const shuffled = (index: number, size: number): number =>
  Number((BigInt(index) * MERSENNE_PRIME) % BigInt(Math.min(size, Number.MAX_SAFE_INTEGER)));
