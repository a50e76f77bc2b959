import { type Cell, type SqlSession, StatementError } from "../../cluster/session.js";
import { CheckError } from "../../errors.js";
import type { Settings } from "../../model/settings.js";
import type { TableName } from "../../model/statement.js";
import type { TableInfo } from "../../model/table.js";
import { valuesInPath } from "../../sql/partitions.js";
import { quoteTable } from "../../sql/quote.js";
import type { Session } from "./dialect.js";

const NOT_FOUND = /\[(?:Error 100(?:01|72)|TABLE_OR_VIEW_NOT_FOUND|SCHEMA_NOT_FOUND)\]|NoSuchNamespaceException/;

/** Undefined if the table or database that the statement names does not exist. */
export async function rowsIfFound(session: SqlSession, sql: string): Promise<Cell[][] | undefined> {
  try {
    return (await session.run(sql)).rows;
  } catch (error) {
    if (error instanceof StatementError && NOT_FOUND.test(error.message)) return undefined;
    throw error;
  }
}

/** With a PARTITION clause, the location and the properties are that partition's. */
export async function describeTable(
  session: Session,
  table: TableName,
  partition = "",
): Promise<TableInfo | undefined> {
  const rows = await rowsIfFound(session, `DESCRIBE FORMATTED ${quoteTable(table)}${partition}`);
  return rows && session.dialect.readTable(session, table, rows);
}

/** Where the database keeps its tables.  */
export async function databaseLocations(session: Session, database: string): Promise<string[] | undefined> {
  const rows = await rowsIfFound(session, `DESCRIBE DATABASE ${quoteTable(database)}`);
  return rows && session.dialect.readDatabaseLocations(rows);
}

export async function listTables(session: Session, database: string): Promise<TableName[]> {
  const rows = await rowsIfFound(session, `SHOW TABLES IN ${quoteTable(database)}`);
  return (rows ?? []).map((row) => `${database}.${row[session.dialect.tableNameColumn]}`);
}

/** The table under a name by which it can be read, which for some formats starts with another catalogue. */
export async function throughItsCatalogue(session: Session, table: TableInfo, settings: Settings): Promise<TableInfo> {
  if (!session.dialect.needsOwnCatalogue(table)) return table;
  for (const catalogue of session.dialect.otherCatalogues(settings)) {
    const own = await describeTable(session, `${catalogue}.${table.name}`).catch((error: unknown) => {
      // Not every catalogue is open to the account.
      if (!(error instanceof StatementError)) throw error;
    });
    if (own?.location === table.location) return own;
  }
  return table;
}

export async function listPartitions(session: Session, table: TableInfo): Promise<string[][]> {
  const { rows } = await session.run(`SHOW PARTITIONS ${quoteTable(table.name)}`);
  return rows.map(([name]) => valuesInPath(name ?? "", table.partitionColumns.length));
}

export async function describeCreated(session: Session, name: TableName, partition?: string): Promise<TableInfo> {
  const table = await describeTable(session, name, partition);
  if (!table) throw new CheckError("engine", `${name} was dropped while writegate was using it. Run the check again.`);
  return table;
}
