// The pieces of a twin's CREATE TABLE. The statement is built from allowed properties only, because LIKE and SHOW
// CREATE TABLE both copy properties that point at the original table's files.

import type { Allowances, TableName } from "../../../model/statement.js";
import type { Column, TableInfo } from "../../../model/table.js";
import { isAllowedProperty, isAllowedSerdeProperty } from "../../../sql/allow/properties.js";
import { quoteIdentifier, quoteString, quoteTable } from "../../../sql/quote.js";
import type { EngineSession } from "../dialect.js";

export type Properties = Record<string, string>;

/** Starts a CREATE TABLE. It says EXTERNAL where possible, since some servers make managed tables transactional. */
export const createPlainTable = ({ dialect }: Pick<EngineSession, "dialect">, name: TableName): string =>
  `CREATE ${dialect.externalNeedsLocation ? "" : "EXTERNAL "}TABLE ${quoteTable(name)}`;

export function columnList(columns: Column[]): string {
  // DESCRIBE shows a struct's field names without quotes, so they are quoted here in case one is a keyword.
  const typeOf = (type: string): string => type.replace(/(?<=[<,])[^<>,:()]+(?=:)/g, quoteIdentifier);
  return columns.map(({ name, type }) => `${quoteIdentifier(name)} ${typeOf(type)}`).join(", ");
}

export function propertyList(properties: Record<string, string | number>): string {
  return Object.entries(properties)
    .map(([key, value]) => `${quoteString(key)}=${quoteString(String(value))}`)
    .join(", ");
}

export function bucketClause({ count, columns, order }: NonNullable<TableInfo["buckets"]>): string {
  const sorted = order
    .map(({ name, ascending }) => `${quoteIdentifier(name)} ${ascending ? "ASC" : "DESC"}`)
    .join(", ");
  return `CLUSTERED BY (${columns.map(quoteIdentifier).join(", ")})${sorted && ` SORTED BY (${sorted})`} INTO ${count} BUCKETS`;
}

const only = (properties: Properties, isAllowed: (key: string) => boolean): Properties =>
  Object.fromEntries(Object.entries(properties).filter(([key]) => key !== "comment" && isAllowed(key)));

export const allowedProperties = ({ properties }: TableInfo, allow: Allowances): Properties =>
  only(properties, (key) => isAllowedProperty(key, allow));

export const allowedOptions = ({ serdeProperties }: TableInfo, allow: Allowances): Properties =>
  only(serdeProperties, (key) => isAllowedSerdeProperty(key, allow));
