import { CheckError } from "../errors.js";
import type { Redirection, Statement, TableName } from "../model/statement.js";
import type { Notes } from "./grammar/notes.js";
import type { Edit } from "./mapped-text.js";
import { analyse } from "./parse.js";
import { quoteIdentifier, quoteString, quoteTable } from "./quote.js";

/** The statement with each table and directory redirected, and with clauses such as LOCATION removed. */
export function rewrite(statement: Statement, redirection: Redirection): string {
  if (statement.form === "resource") return statement.text;
  const text = asView(statement);
  const { notes } = analyse(text, statement.database);
  const targetName = (): string => bareName(redirection.write(statement.writes[0] ?? ""));
  const edits = [
    ...tableEdits(notes, redirection),
    ...qualifierEdits(notes),
    ...notes.targetQualifiers.map(({ start, end }) => ({ start, end, text: targetName() })),
    ...(redirection.managed && notes.external ? [{ ...notes.external, text: "" }] : []),
    ...directoryEdits(notes, redirection),
    ...notes.removable.map((range) => ({ ...range, text: "" })),
    ...propertyEdits(notes, text, redirection.properties ?? {}),
  ].sort((a, b) => a.start - b.start || a.end - b.end);
  let result = "";
  let at = 0;
  for (const edit of edits) {
    result += text.slice(at, edit.start) + edit.text;
    at = edit.end;
  }
  return (result + text.slice(at)).trim();
}

/** Rewrites `CACHE TABLE t AS query` as a CREATE VIEW. Any other statement's text is returned unchanged. */
function asView({ text, database, writes: [name] }: Statement): string {
  if (!name || !/^CACHE\b/i.test(text)) return text;
  return `CREATE VIEW ${quoteTable(name)} AS ${text.slice(analyse(text, database).notes.queryAt)}`;
}

function tableEdits({ tables }: Notes, { read, write, like }: Redirection): Edit[] {
  const redirect = { read, write, layout: like ?? read };
  return tables.flatMap(({ start, end, table, role, aliasAt, isString }) => {
    const to = redirect[role](table);
    const text = typeof to === "string" ? (isString ? quoteString : quoteTable)(to) : `(${to.query}\n)`;
    const name = { start, end, text };
    return aliasAt === undefined ? [name] : [name, { start: aliasAt, end: aliasAt, text: ` ${bareName(table)}` }];
  });
}

/** Shortens `db.t.column` to `t.column`, unless `db` is an alias or a table, in which case `t` is a struct column. */
function qualifierEdits({ tables, qualifiers, aliases }: Notes): Edit[] {
  const unaliased = new Set(tables.filter(({ aliasAt }) => aliasAt !== undefined).map(({ table }) => table));
  const inScope = new Set([...aliases, ...[...unaliased].map((table) => table.split(".")[1])]);
  return qualifiers
    .filter(({ table }) => {
      const [database, name] = table.split(".");
      return unaliased.has(table) && (database === name || !inScope.has(database));
    })
    .map(({ start, end, table }) => ({ start, end, text: bareName(table) }));
}

function directoryEdits({ directories }: Notes, { directory }: Redirection): Edit[] {
  return directories.map(({ start, end, path }) => {
    if (!directory) throw new CheckError("refused", `There is no place in scratch for the directory ${path}.`);
    return { start, end, text: quoteString(directory(path)) };
  });
}

function propertyEdits({ properties }: Notes, text: string, added: Record<string, string>): Edit[] {
  const entries = Object.entries(added);
  if (!properties || entries.length === 0) return [];
  const replaced = new Set(entries.map(([key]) => key.toLowerCase()));
  const merged = [
    ...properties.entries
      .filter(({ key }) => !replaced.has(key.toLowerCase()))
      .map((own) => text.slice(own.start, own.end)),
    ...entries.map(([key, value]) => `${quoteString(key)}=${quoteString(value)}`),
  ];
  const gap = properties.start === properties.end ? " " : "";
  return [{ start: properties.start, end: properties.end, text: `${gap}TBLPROPERTIES (${merged.join(", ")})` }];
}

function bareName(table: TableName): string {
  return quoteIdentifier(table.slice(table.lastIndexOf(".") + 1));
}
