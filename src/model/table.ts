import type { TableName } from "./statement.js";

export type Column = { name: string; type: string };

/** A table or a view, as DESCRIBE FORMATTED shows it. */
export type TableInfo = {
  name: TableName;
  columns: Column[];
  partitionColumns: Column[];
  /** Empty for a view. */
  location: string;
  viewQuery?: string;
  isExternal?: boolean;
  properties: Record<string, string>;
  serde: string;
  serdeProperties: Record<string, string>;
  inputFormat: string;
  outputFormat: string;
  buckets?: { count: number; columns: string[]; order: { name: string; ascending: boolean }[] };
  hasSkewDirectories: boolean;
  /** On an engine with `USING` providers. There, partition columns need not come last, and may be transforms. */
  dataSource?: { provider: string; order: Column[]; transforms: Transform[]; viewDatabase?: string };
};

/** One level of an Iceberg table's partitioning, such as `days(ts)` with the name `ts_day`. */
export type Transform = { name: string; expression: string };

export const allColumns = (table: TableInfo): Column[] =>
  table.dataSource?.order ?? [...table.columns, ...table.partitionColumns];

/** What names a partition in its path and its spec. */
export const partitionKeys = ({ dataSource, partitionColumns }: TableInfo): Pick<Column, "name">[] =>
  dataSource?.transforms.length ? dataSource.transforms : partitionColumns;
