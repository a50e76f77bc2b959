// Values that are shaped after the literals of some SQL, since a made-up value would seldom meet its conditions.
import RandExp from "randexp";
import { anyOf, type Chance } from "./chance.js";
import { countingOf } from "./forms.js";
import { isCollection, typesIn } from "./types.js";
import type { MadeUpColumn, Value } from "./values.js";

/** The strings and numbers of some expressions. `hasPatterns` says that the strings may be regular expressions. */
export type Literals = { texts: string[]; hasPatterns: boolean };

/** The values to choose from for a field of JSON or an entry of a map. */
const MADE_UP_ENTRIES = 2000;

export function lookalike(column: MadeUpColumn, literals: Literals, chance: Chance): Value {
  const { texts } = literals;
  if (texts.length === 0 || column.type === "boolean" || column.type === "binary") return column.draw(chance);
  if (column.counting) return nearby(column, texts, chance) ?? column.draw(chance);
  const entry = (): string => (chance() < 0.5 ? anyOf(texts, chance) : `${Math.floor(chance() * MADE_UP_ENTRIES)}`);
  if (isCollection(column.type)) {
    if (!typesIn(column.type).every((type) => type === "string")) return column.draw(chance);
    return column.type.startsWith("map<") ? Object.fromEntries(texts.map((key) => [key, entry()])) : [entry(), entry()];
  }
  const paths = texts.filter((text) => /^\$(?:\.\w+)+$/.test(text));
  if (paths.length > 0) return JSON.stringify(objectWith(paths, entry));

  const [text, drawn] = [anyOf(texts, chance), String(column.draw(chance, false))];
  const fillerFor = (rest: string): string => drawn.slice(0, Math.max(1, drawn.length - rest.length));
  const filled = (start: string): string => start + fillerFor(start);
  const ways = [
    () => text,
    () => text.replace(/\\[%_]|[%_]/g, (sign) => (sign === "%" ? fillerFor(text) : sign === "_" ? "x" : sign.slice(1))),
    () => filled(text),
    () => fillerFor(text) + text + entry(),
    ...(literals.hasPatterns ? [() => matching(text, chance), () => filled(matching(text, chance))] : []),
  ];
  return anyOf(ways, chance)();
}

/** A number, date or time at or near a literal. A number may also be the seconds or milliseconds of a date. */
function nearby({ counting, span, shape, type }: MadeUpColumn, texts: string[], chance: Chance): string | undefined {
  if (!counting) return undefined;
  const asEpoch = (text: string): number => countingOf("time").toCount(text) * (shape.length > 11 ? 1000 : 1);
  const anchors = texts
    .map((text) =>
      counting.origin === undefined && !Number.isNaN(asEpoch(text)) ? asEpoch(text) : counting.toCount(text),
    )
    .filter(Number.isFinite);
  if (anchors.length === 0) return undefined;
  const [anchor, other] = [anyOf(anchors, chance), anyOf(anchors, chance)];
  const offsets = [
    0,
    chance() * span,
    -chance() * Math.min(span, Math.abs(anchor) || span),
    chance() * (other - anchor),
  ];
  const count = Math.round(anchor + anyOf(offsets, chance));
  return type === "int" && Math.abs(count) >= 2 ** 31 ? undefined : counting.toText(count);
}

function objectWith(paths: string[], entry: () => string): object {
  const root = Object.create(null);
  for (const path of paths) {
    const names = path.split(".").slice(1);
    let place = root;
    for (const name of names.slice(0, -1)) {
      if (typeof place[name] !== "object") place[name] = Object.create(null);
      place = place[name];
    }
    place[names.at(-1) ?? ""] ??= entry();
  }
  return root;
}

/** A larger count of repeats could make a text without end. */
const HUGE_REPEAT = /\{\d*,?\d{3,}|\}\)+\{.*\}\)+\{/;

/** A text that a regular expression matches, or the pattern itself if JavaScript cannot read it as Java does. */
function matching(pattern: string, chance: Chance): string {
  try {
    if (HUGE_REPEAT.test(pattern)) return pattern;
    const generator = new RandExp(pattern);
    generator.max = 4;
    generator.randInt = (from, to) => from + Math.floor(chance() * (to - from + 1));
    return generator.gen();
  } catch {
    return pattern;
  }
}
