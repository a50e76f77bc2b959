import { CheckError } from "../../../errors.js";
import type { Compaction } from "../../../model/compaction.js";
import type { PartitionTerm, TableName } from "../../../model/statement.js";
import { allColumns, type Column, type TableInfo } from "../../../model/table.js";
import { naturally } from "../../../numbers.js";
import { quoteIdentifier, quoteTable } from "../../../sql/quote.js";
import type { Ownership } from "./ownership.js";
import { type PartitionMatcher, WriteLog } from "./write-log.js";

export function conditionOf(terms: PartitionTerm[]): string {
  const given = terms.filter(({ literal }) => literal !== undefined);
  const comparisons = given.map(({ column, operator, literal }) => `${quoteIdentifier(column)} ${operator} ${literal}`);
  return comparisons.length > 0 ? `(${comparisons.join(" AND ")})` : "true";
}

/** The same test as `conditionOf`, on this side. */
export function partitionMatcher(terms: PartitionTerm[], columns: Pick<Column, "name">[]): PartitionMatcher {
  return (values) =>
    terms.every(({ column, operator, literal }) => {
      if (literal === undefined) return true;
      const value = values[columns.findIndex(({ name }) => name === column)] ?? "";
      const order = naturally(value, literal.replace(/^(?:\w+\s*)?(['"])(.*)\1$/s, "$2"));
      return operator.replace("!=", "<>").includes(order < 0 ? "<" : order > 0 ? ">" : "=");
    });
}

/** A table that a script has touched: its twin, laid over whatever is left of production's rows. */
export class Table {
  readonly writeLog = new WriteLog();
  /** The LOCATION of files that production would read, and that a twin is never given. */
  unattached?: string;
  /** Undefined for the holder of a directory. */
  ownership?: Ownership;
  /** What the job's own compaction does to it. */
  compaction?: Compaction;
  /** Set once production's rows are gone from partitions that no condition can name. */
  isPartlyReplaced = false;
  /** Conditions on the partitions in which the twin may have rows. */
  private readonly filled = new Set<string>();
  /** Conditions on the partitions in which production's rows are gone. */
  private readonly hidden = new Set<string>();

  constructor(
    public twin: TableInfo,
    public under?: TableInfo,
    /** Production's table, if the twin was made from it. It has properties that a twin is not given. */
    readonly model?: TableInfo,
  ) {}

  get isFilled(): boolean {
    return this.filled.size > 0;
  }

  fill(condition: string): void {
    this.filled.add(condition);
  }

  clear(condition: string, covers: PartitionMatcher = () => true): void {
    this.writeLog.markCleared(covers);
    this.hidden.add(condition);
    if (condition !== "true") return;
    this.under = undefined;
    this.unattached = undefined;
  }

  /** The rows of these partitions that only production has, if there can be any. */
  rowsBelow(condition: string, substitute = (table: TableName): TableName => table): string | undefined {
    const { twin, under } = this;
    if (!under) return undefined;
    const hidden = [...this.hidden].join(" OR ") || "false";
    const below = `SELECT ${columnsFrom(under, twin)} FROM ${quoteTable(substitute(under.name))}`;
    return `SELECT * FROM (${below}) production WHERE NOT coalesce(${hidden}, false)${condition === "true" ? "" : ` AND ${condition}`}`;
  }

  /** Those rows have been copied to the twin. */
  absorb(condition: string): void {
    this.filled.add(condition);
    this.hidden.add(condition);
    if (condition === "true") this.under = undefined;
  }

  /** Whether the twin has a column that production lacks, as all of a new table's are. */
  get addsColumns(): boolean {
    const known = new Set(this.under ? allColumns(this.under).map(({ name }) => name) : []);
    return allColumns(this.twin).some(({ name }) => !known.has(name));
  }

  /** The one table that holds its rows, or else a query that joins both layers. */
  source(name: TableName, substitute: (table: TableName) => TableName): { table: TableName } | { query: string } {
    if (this.unattached) {
      const cause = `${name} is read with the files at ${this.unattached}, and a scratch table is never given production's`;
      throw new CheckError("refused", `${cause}. Move the DDL to a job of its own, or waive this one.`);
    }
    const { twin, under } = this;
    if (!under) return { table: substitute(twin.name) };
    const isSameLayout = JSON.stringify(allColumns(twin)) === JSON.stringify(allColumns(under));
    if (isSameLayout && !this.isFilled && this.hidden.size === 0) return { table: substitute(under.name) };

    if (this.isPartlyReplaced)
      throw new CheckError(
        "refused",
        `${name} is read after an overwrite of hidden partitions. Split the job, or waive it.`,
      );
    const layers = [this.rowsBelow("true", substitute)];
    if (this.isFilled || !isSameLayout) {
      layers.push(
        `SELECT ${columnsFrom(twin, twin)} FROM ${quoteTable(substitute(twin.name))} WHERE ${[...this.filled].join(" OR ") || "false"}`,
      );
    }
    return { query: layers.join(" UNION ALL ") };
  }
}

/** Production's columns in the twin's order and types. One that it lacks is NULL, as it would be after an ALTER. */
function columnsFrom(under: TableInfo, twin: TableInfo): string {
  const types = new Map(allColumns(under).map(({ name, type }) => [name, type]));
  const selected = allColumns(twin).map(({ name, type }) => {
    const value = types.has(name) ? quoteIdentifier(name) : "NULL";
    const needsCast = types.get(name) !== type && !type.includes("<");
    return `${needsCast ? `cast(${value} AS ${type})` : value} AS ${quoteIdentifier(name)}`;
  });
  return selected.join(", ");
}
