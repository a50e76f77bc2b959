import type { TableName } from "../model/statement.js";

const ESCAPES: Record<string, string> = { 0: "\0", b: "\b", n: "\n", r: "\r", t: "\t", Z: "\x1a" };

export function quoteIdentifier(name: string): string {
  return `\`${name.replaceAll("`", "``")}\``;
}

/** The name without its backticks, if it has any. */
export function unquoteIdentifier(text: string): string {
  return text.startsWith("`") ? text.slice(1, -1).replaceAll("``", "`") : text;
}

export function quoteTable(table: TableName): string {
  return table.split(".").map(quoteIdentifier).join(".");
}

/** A one-line string literal. `${` and `--` are escaped, since the server expands and strips them before it parses. */
export function quoteString(value: string): string {
  const escaped = value
    .replace(/[\\']|(?<=\$)\{|(?<=-)-/g, "\\$&")
    .replace(/\p{Cc}/gu, (control) => `\\u${control.charCodeAt(0).toString(16).padStart(4, "0")}`);
  return `'${escaped}'`;
}

/** The value of one string token, by Hive's rules. */
export function unquoteString(literal: string): string {
  return literal.slice(1, -1).replace(/\\(?:u([\da-fA-F]{4})|([01][0-7]{2})|([\s\S]))/g, (_, hex, octal, other) => {
    // The wildcards of LIKE keep their backslash.
    if (other) return other === "%" || other === "_" ? `\\${other}` : (ESCAPES[other] ?? other);
    return String.fromCharCode(hex ? Number.parseInt(hex, 16) : Number.parseInt(octal, 8));
  });
}
