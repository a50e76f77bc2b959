// A plan's expressions as a profile names them, with the fields of the sources that they read.
import { allColumns } from "../../../model/table.js";
import { type Field, fieldsOf, nameOf } from "../../../profile/types.js";
import { unquoteString } from "../../../sql/quote.js";
import { type Expression, type Source, sourcesOf } from "../plan/expression.js";

/** One field of one source. */
export type Slot = Field & { id: string; source: Source; isPartition: boolean };

/** `plain` is set if the expression is just that field. */
export type Term = { expression: Expression; slots: Slot[]; plain?: Slot };

export function slotsOf(source: Source): Slot[] {
  const { table, columns } = source;
  const isPartition = (name?: string): boolean => table.partitionColumns.some((column) => column.name === name);
  return fieldsOf(allColumns(table).filter(({ name }) => isPartition(name) || columns.includes(name))).map((field) => ({
    ...field,
    id: `${source.id}.${nameOf(field)}`,
    source,
    isPartition: isPartition(field.path[0]),
  }));
}

export function termOf(expression: Expression): Term {
  const { parts } = expression;
  const read = parts.flatMap((part, at) => {
    if (typeof part === "string") return [];
    const after = parts.slice(at + 1);
    const end = after.findIndex((next) => typeof next !== "string" || !/^\.\w+$/.test(next));
    const path = `${part.column}${after.slice(0, end < 0 ? undefined : end).join("")}.`.toLowerCase();
    const isWithin = (slot: Slot): boolean =>
      `${nameOf(slot)}.`.startsWith(path) || path.startsWith(`${nameOf(slot)}.`);
    return slotsOf(part.source).filter(isWithin);
  });
  const slots = distinctBy(read, ({ id }) => id);
  const isBare = parts.every((part) => typeof part !== "string" || /^(?:[()]|\.\w+)$/.test(part));
  return { expression, slots, plain: isBare && slots.length === 1 ? slots[0] : undefined };
}

export const distinctBy = <Item>(items: Item[], idOf: (item: Item) => string): Item[] => [
  ...new Map(items.map((item) => [idOf(item), item])).values(),
];

export const idOf = ({ expression }: Term): string => expression.id;

/** The expression as text. The columns of any table but `owner` have their table's name. */
export function textOf({ expression: { parts }, plain }: Term, owner: Source): string {
  const within = ({ table: { name } }: Source): string => (name === owner.table.name ? "" : `${name}.`);
  if (plain) return within(plain.source) + nameOf(plain);
  return parts.map((part) => (typeof part === "string" ? part : within(part.source) + part.column)).join("");
}

export const isOfPartitions = ({ slots }: Term, source: Source): boolean =>
  slots.every((slot) => slot.isPartition && slot.source === source);

export const isOver = ({ expression }: Term, sources: Source[]): boolean =>
  sourcesOf(expression).every((source) => sources.includes(source));

/** The expression's own words, such as its functions and operators, without its columns and literals. */
const wordsOf = ({ expression: { parts } }: Term): string[] =>
  parts.flatMap((part) => (typeof part === "string" && !/^(?:[\s(),']|\.\w|\d)/.test(part) ? part.toLowerCase() : []));

export const literalsIn = ({ expression: { parts } }: Term): string[] =>
  parts.flatMap((part, at) => {
    if (typeof part !== "string") return [];
    const number = /^\d[\d.]*/.exec(part)?.[0];
    return part.startsWith("'") ? unquoteString(part) : number ? `${parts[at - 1] === "-" ? "-" : ""}${number}` : [];
  });

const usesOnly = (term: Term, words: RegExp): boolean => wordsOf(term).every((word) => words.test(word));

export const hasPatterns = (term: Term): boolean => wordsOf(term).some((word) => /^(?:regexp|rlike)/.test(word));

/** The field whose values the expression keeps apart, as a cast to text or a default for NULL does. */
export function fieldBehind(term: Term): Slot | undefined {
  const RELABELS =
    /^(?:(?:cast|string|varchar|bigint|upper|lower|trim|coalesce|nvl|if)\(?|as|case|when|then|else|end)$/;
  const words = wordsOf(term).join(" ").replace("is not null", "").split(" ").filter(Boolean);
  const picksByNull = !words.some((word) => /^(?:if|case)/.test(word)) || wordsOf(term).includes("null");
  return term.slots.length === 1 && picksByNull && words.every((word) => RELABELS.test(word))
    ? term.slots[0]
    : undefined;
}

/** Whether it only scatters values, so that any values of the same frequencies give the same spread. */
export const onlyScatters = (term: Term): boolean =>
  usesOnly(
    term,
    /^(?:(?:hash|murmur_hash|crc32|md5|abs|pmod|cast|string|int|bigint|double|coalesce|nvl)\(?|as|mod|%|-)$/,
  );

export const isNotNull = (term: Term): boolean => term.slots.length === 1 && wordsOf(term).join(" ") === "is not null";

/** For a comparison of a column with numbers: the lowest and the highest that it lets through. */
export function boundsIn(term: Term): { low?: number; high?: number } | undefined {
  const words = wordsOf(term)
    .join("")
    .replace(/cast\(|as|decimal\(?|double\(?|bigint\(?|int\(?|-/g, "");
  const [first, second] = literalsIn(term)
    .slice(words === "betweenand" ? -2 : -1)
    .map(Number);
  if (term.slots.length !== 1 || !Number.isFinite(first)) return undefined;
  if (words === "betweenand") return { low: first, high: second };
  return /^>=?$/.test(words) ? { low: first } : /^<=?$/.test(words) ? { high: first } : undefined;
}
