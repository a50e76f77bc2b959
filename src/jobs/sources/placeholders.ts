/**
 * Stands in the text for a value that a template or a wrapper could not supply. No Hive variable answers to it, so it
 * is reported as missing if it reaches a statement.
 */
export function unknownValue(name: string): string {
  return `\${?${name.replace(/[${}\s;'"`=]+/g, "_")}}`;
}

export function unknownNames(text: string): string[] {
  return Array.from(text.matchAll(/\$\{\?([^${}\s]+)\}/g), (match) => match[1] as string);
}

/** The first of the names that has a value. Names come from users, so `constructor` must not have one. */
export function lookUp(vars: Record<string, string>, ...names: string[]): string | undefined {
  const name = names.find((candidate) => Object.hasOwn(vars, candidate));
  return name === undefined ? undefined : vars[name];
}
