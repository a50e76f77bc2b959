/**
 * The placeholder `${?name}`, which marks a value that a template or a wrapper could not work out. It matches no Hive
 * variable, so `name` is reported as missing if the placeholder ends up in a statement.
 */
export function unknownValue(name: string): string {
  return `\${?${name.replace(/[${}\s;'"`=]+/g, "_")}}`;
}

export function unknownNames(text: string): string[] {
  return Array.from(text.matchAll(/\$\{\?([^${}\s]+)\}/g), (match) => match[1] as string);
}

/** The value of the first name that `vars` has. Inherited keys such as `constructor` do not count. */
export function lookUp(vars: Record<string, string>, ...names: string[]): string | undefined {
  const name = names.find((candidate) => Object.hasOwn(vars, candidate));
  return name === undefined ? undefined : vars[name];
}
