// Whether production would delete a table's files when the table, or one of its partitions, is dropped.

import type { Of, Statement } from "../../../model/statement.js";
import type { TableInfo } from "../../../model/table.js";
import { analyse } from "../../../sql/parse.js";
import type { Dialect } from "../dialect.js";

/** Describes the table as production would have it. Its twin differs: a twin has no LOCATION, and always purges. */
export type Ownership = {
  isExternal: boolean;
  /** `external.table.purge`, if the table has it. */
  purges?: boolean;
  /** For a temporary table: whether its files remain when the session ends without a DROP. */
  outlivesSession?: boolean;
  /** The table's directory or, if that is the default one in its database, the table's name. */
  directory: string;
  /** The name under which the report shows the files once the table has been dropped. */
  label: string;
};

const [EXTERNAL, PURGE] = ["external", "external.table.purge"];

const isTrue = (value: string | undefined): boolean => value?.toLowerCase() === "true";

/** The TBLPROPERTIES that a CREATE or an ALTER names. A property that it unsets gets an empty value. */
export function propertiesIn({ text, database }: Statement): Record<string, string> {
  const { uses } = analyse(text, database).notes;
  const pairs = uses
    .filter(({ kind }) => kind === "property")
    .map(({ name, offset }) => {
      const value = /^(?:'[^']*'|"[^"]*"|[\w.`]+)\s*=?\s*['"]?([\w.-]*)/.exec(text.slice(offset))?.[1];
      return [/^external\b/i.test(name) ? name.toLowerCase() : name, value ?? ""];
    });
  return Object.fromEntries(pairs);
}

export function ownershipOf({ name, location, properties, isExternal = false }: TableInfo): Ownership {
  const isDefault = location.endsWith(`/${name.replace(/^(?:\w+\.)?(\w+)\.(\w+)$/, "$1.db/$2")}`);
  const purges = isTrue(properties[PURGE]);
  return { isExternal, purges, directory: isDefault ? name : location, label: name };
}

export function createdBy(statement: Of<"create-table">, twin: TableInfo, dialect: Dialect): Ownership {
  const { table, location, temporary } = statement;
  const properties = propertiesIn(statement);
  // Only a permanent external table can reuse a dropped table's default directory. Others get a unique stand-in.
  const hasDefaultDirectory = statement.external && !temporary;
  const place = { directory: location ?? (hasDefaultDirectory ? table : twin.name), label: location ?? table };
  if (dialect.externalNeedsLocation) return { isExternal: location !== undefined, ...place };
  // A temporary table with no LOCATION lies in the session's directory and goes with it, even if it is external.
  const outlivesSession = location !== undefined;
  if (temporary)
    return { isExternal: !!statement.external && outlivesSession, purges: false, outlivesSession, ...place };
  if (statement.external || isTrue(properties[EXTERNAL]))
    return { isExternal: true, purges: PURGE in properties ? isTrue(properties[PURGE]) : undefined, ...place };
  // Hive 4 turns a managed table that is not transactional into an external one that purges.
  return { isExternal: !!twin.isExternal, purges: twin.isExternal || isTrue(properties[PURGE]), ...place };
}

export function alteredBy(statement: Statement, before: Ownership): Ownership {
  const properties = propertiesIn(statement);
  return {
    ...before,
    // The metastore changes a table's type only if the property has a value.
    ...(properties[EXTERNAL] && { isExternal: isTrue(properties[EXTERNAL]) }),
    ...(PURGE in properties && { purges: isTrue(properties[PURGE]) }),
  };
}

export function definedBy([create, ...alters]: Statement[], twin: TableInfo, dialect: Dialect): Ownership | undefined {
  if (create?.form !== "create-table") return undefined;
  const created = { ...createdBy(create, twin, dialect), label: create.table };
  return alters.reduce((before, alter) => alteredBy(alter, before), created);
}

/** `purgesByDefault` is undefined on a server that does not know `external.table.purge`. */
export function keepsFiles({ isExternal, purges }: Ownership, purgesByDefault: boolean | undefined): boolean {
  return isExternal && !(purgesByDefault !== undefined && (purges ?? purgesByDefault));
}

/** Whether two paths are one directory. A path that names no file system is taken to be on the other path's. */
export function isSameDirectory(a: string, b: string): boolean {
  const [first = [], second = []] = [a, b].map(
    (path) => /^(\w+:\/\/[^/]+)?(?:\w+:\/*(?=\/))?(.*?)\/*$/s.exec(path) ?? [],
  );
  return first[2] === second[2] && (!first[1] || !second[1] || first[1] === second[1]);
}
