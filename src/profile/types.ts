// Column types, as far as profiling a column and making up its values needs them.
import type { Column } from "../model/table.js";

/** A column, or a field of a struct at any depth. `path` starts with the column's name. */
export type Field = { path: string[]; type: string };

/** The types inside the brackets of `struct<...>`, `array<...>` or `map<...>`. A struct's keep their `name:`. */
export function typesIn(type: string): string[] {
  const parts = [""];
  let depth = 0;
  for (const character of type.slice(type.indexOf("<") + 1, -1)) {
    depth += Number("<(".includes(character)) - Number(">)".includes(character));
    if (character === "," && depth === 0) parts.push("");
    else parts[parts.length - 1] += character;
  }
  return parts;
}

export const membersOf = (struct: string): Column[] =>
  typesIn(struct).map((part) => ({ name: part.slice(0, part.indexOf(":")), type: part.slice(part.indexOf(":") + 1) }));

export function fieldsOf(columns: Column[], above: string[] = []): Field[] {
  return columns.flatMap(({ name, type }) => {
    const path = [...above, name.toLowerCase()];
    return type.startsWith("struct<") ? fieldsOf(membersOf(type), path) : [{ path, type }];
  });
}

export const nameOf = ({ path }: Field): string => path.join(".");
export const isCollection = (type: string): boolean => type.includes("<");
export const isWhole = (type: string): boolean => /^(?:tiny|small|big)?int$/.test(type);
export const isNumeric = (type: string): boolean => isWhole(type) || /^(?:float|double|decimal)/.test(type);
