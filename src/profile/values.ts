// Makes up a column's values, with the recorded frequencies and the recorded cost in bytes.
import { isNull, nullShare, rowsOf, valuesOf } from "./bands.js";
import { byWeight, type Chance, scrambled, shuffled } from "./chance.js";
import type { Band, Shape } from "./format.js";
import { countingOf, formOfType } from "./forms.js";
import { isCollection, membersOf, typesIn } from "./types.js";

/** A value as the embedded Hive reads it from JSON. Simple values of every type are text. */
export type Value = string | null | Value[] | { [key: string]: Value };

/** Starts every made-up text, so that nobody takes one in a report for real. */
export const MARK = "~";

const LETTERS = "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
/** What the mark and the padding of a text add to its id, once compressed. */
const FIXED_PARTS_BITS = 12;
const LARGEST: Record<string, number> = { tinyint: 127, smallint: 32_767, int: 2 ** 31 - 1, date: 2_000_000 };

export class MadeUpColumn {
  /** The number of different values, without NULL. */
  readonly size: number;
  readonly rows: number;
  readonly nullShare: number;
  readonly counting?: ReturnType<typeof countingOf>;
  /** The gap between neighbouring numbers. */
  private readonly stride: number;
  private readonly origin: number;
  private readonly pickBand: (chance: Chance) => { first: number; values: number };

  constructor(
    readonly type: string,
    readonly shape: Shape,
    readonly bands: Band[],
    private readonly seed: number,
  ) {
    const filled = bands.filter((band) => !isNull(band));
    this.size = Math.max(1, Math.round(valuesOf(filled)));
    this.rows = rowsOf(bands);
    this.nullShare = nullShare(bands);
    const ranked = filled.map(([values, rows], at) => ({ first: valuesOf(filled.slice(0, at)), values, rows }));
    this.pickBand = byWeight(ranked.length > 0 ? ranked : [{ first: 0, values: 1, rows: 1 }], ({ rows }) => rows);

    const form = shape.form ?? formOfType(type);
    this.counting = form && countingOf(form, shape.decimals);
    const largest = largestOf(type, shape);
    const wanted = shape.rises ? 2 ** shape.bits : 2 ** shape.bits / this.size;
    this.stride = Math.max(1, Math.floor(Math.min(wanted, largest / this.size)));
    const shortest = 10 ** (Math.min(15, shape.length - Number(!!shape.decimals)) - 1);
    const isPadded = shortest > this.span && shortest + this.span <= largest;
    this.origin = this.counting?.origin ?? (isPadded ? shortest : 0);
  }

  /** How far the largest made-up number lies above the smallest. */
  get span(): number {
    return this.size * this.stride;
  }

  /** The bytes that a row pays for this column in a compressed, columnar file. It is only a rough weight. */
  get cost(): number {
    const own = this.shape.bits / 8;
    const withDictionary = Math.log2(this.size) / 8 + (own * this.size) / Math.max(1, this.rows);
    return Math.min(own, withDictionary) * (1 - this.nullShare);
  }

  /** Different indexes give different values, and numbers rise with their index. */
  at(index: number): Value {
    const { type, shape, seed, counting, stride } = this;
    if (counting) {
      const jitter = shape.rises ? 0 : Math.floor(scrambled(seed, index) * stride);
      return counting.toText(this.origin + index * stride + jitter);
    }
    return isCollection(type) ? collection(type, shape, seed, index) : simple(type, shape, seed, index, this.size);
  }

  draw(chance: Chance, mayBeNull = true): Value {
    if (mayBeNull && this.nullShare > 0 && chance() < this.nullShare) return null;
    const { first, values } = this.pickBand(chance);
    return this.at(shuffled(Math.floor(first + chance() * values), this.size));
  }
}

function largestOf(type: string, { decimals = 0 }: Shape): number {
  const [, precision, scale = 0] = /^decimal\((\d+),(\d+)/.exec(type) ?? [];
  const ofType = precision ? 10 ** (Number(precision) - Number(scale) + decimals) - 1 : (LARGEST[type] ?? Infinity);
  return Math.min(ofType, 2 ** 52);
}

function simple(type: string, { length, bits }: Shape, seed: number, index: number, size: number): Value {
  if (type === "boolean") return String(index % 2 === 1);
  const id = index.toString(36);
  const free = Math.max(0, length - id.length - 1);
  const entropy = Math.max(0, bits - Math.log2(size) - FIXED_PARTS_BITS);
  // As in real ids and codes, the random part has at least 16 letters to choose from. The rest is the same in all.
  const letters = Math.min(LETTERS.length, Math.max(16, Math.round(2 ** (entropy / free || 0))));
  let random = "";
  while (random.length < Math.min(free, entropy / Math.log2(letters)) - 1)
    random += LETTERS[Math.floor(scrambled(seed, index, random.length) * letters)];
  // The id ends at a character that no id has, unless nothing follows it.
  const text = `${MARK}${id}${free > 0 ? "_" : ""}${random}`.padEnd(length, "_");
  return type === "binary" ? Buffer.from(text).toString("base64") : text;
}

/** The collection's length and bits are shared out among its items. */
function collection(type: string, { length, bits, items = 1 }: Shape, seed: number, index: number): Value {
  const count = Math.floor(items + scrambled(seed, index));
  const inner = type.startsWith("struct<") ? membersOf(type) : undefined;
  const parts = inner?.length ?? Math.max(1, count * typesIn(type).length);
  const shape = { length: Math.max(1, Math.round(length / parts) - 3), bits: bits / parts };
  const item = (of: string, at: number): Value => {
    const size = Math.ceil(2 ** Math.min(30, shape.bits));
    const pick = Math.floor(scrambled(seed, index, at) * size);
    return new MadeUpColumn(of, shape, [[size, size, 1]], seed + at).at(pick);
  };
  if (inner) return Object.fromEntries(inner.map(({ name, type }, at) => [name, item(type, at)]));
  const [first = "string", second] = typesIn(type);
  const places = Array.from({ length: count }, (_, at) => at);
  if (type.startsWith("array<")) return places.map((at) => item(first, at));
  return second && type.startsWith("map<")
    ? Object.fromEntries(places.map((at) => [item(first, 2 * at), item(second, 2 * at + 1)]))
    : null;
}
