// The cluster's tables as the replica sees them while a profile is taken. What the jobs ask for is then recorded.
import pLimit from "p-limit";
import { CheckError, problemOf } from "../../../../errors.js";
import { type DataFile, totalBytes } from "../../../../model/files.js";
import type { Settings } from "../../../../model/settings.js";
import type { TableName } from "../../../../model/statement.js";
import type { TableInfo } from "../../../../model/table.js";
import { naturally } from "../../../../numbers.js";
import { rounded, type TableProfile } from "../../../../profile/format.js";
import { describeTable } from "../../../live/catalogue.js";
import type { TableAccess } from "../../../live/dialect.js";
import { keepsRowsElsewhere } from "../../../live/formats/foreign.js";
import { type Listing, listingOf } from "../../../live/listing.js";
import type { Records } from "../replica.js";
import { dateTest, disguise, literalsOf, recordedDefinition } from "./discretion.js";

/** `real` and `shown` have each partition's values, as they are and as they may be recorded. The newest come last. */
export type LiveTable = {
  info: TableInfo;
  listing?: Listing;
  real: string[][];
  shown: string[][];
  /** The indexes of the partition columns that hold dates. */
  dated: number[];
  /** The files of the partitions that have been listed, by their index. */
  files: Map<number, DataFile[]>;
};

/** Older partitions than the newest this many are not looked at. */
const MOST_SEEN = 3000;
/** More would make the profile too long to review. */
const MOST_RECORDED = 800;
/** The newest dates are recorded even if no job reads them, since `partitionOf` chooses among them. */
const RECENT = { dates: 8, partitions: 200 };
const TRIVIAL = ["", "0", "1"];

export class LiveTables implements Records {
  readonly seen = new Map<TableName, LiveTable>();
  /** A listing may send a statement, and the session takes one at a time. */
  private readonly inTurn = pLimit(1);
  readonly leftOut: Record<TableName, string> = {};

  constructor(
    readonly today: string,
    readonly settings: Settings,
    private readonly access: TableAccess,
    private readonly literals: Set<string>,
  ) {}

  async table(name: TableName): ReturnType<Records["table"]> {
    const info = await describeTable(this.access.session, name);
    if (!info) return undefined;
    try {
      const table = await this.examine(info);
      this.seen.set(name, table);
      return { definition: recordedDefinition(info), partitions: table.shown };
    } catch (error) {
      const { code, reason } = problemOf(error);
      if (code !== "refused") throw error;
      this.leftOut[name] = reason;
    }
  }

  async filesOf(name: TableName, partition: number): Promise<DataFile[]> {
    const { listing, real, files } = this.seen.get(name) as LiveTable;
    const found = files.get(partition) ?? (await this.inTurn(() => listing?.filesOf([real[partition] ?? []]))) ?? [];
    files.set(partition, found);
    return found;
  }

  /** The partitions that were read, the newest ones, and the nearest of the others, which mark where these end. */
  async partitionsOf(name: TableName): Promise<TableProfile["partitions"]> {
    const { shown, files, dated } = this.seen.get(name) as LiveTable;
    const dateOf = (values: string[]): string | undefined => values[dated[0] ?? 0];
    const dates = new Set([...new Set(shown.map(dateOf))].slice(-RECENT.dates));
    const recent = [...shown.keys()].filter((at) => dates.has(dateOf(shown[at] ?? []))).slice(-RECENT.partitions);
    const kept = new Set([...new Set([...recent, ...files.keys()])].sort((a, b) => a - b).slice(-MOST_RECORDED));
    const partitions: TableProfile["partitions"] = [];
    for (const [at, values] of shown.entries()) {
      const own = kept.has(at) && (await this.filesOf(name, at));
      if (own) partitions.push([values, own.length, rounded(totalBytes(own))]);
      else if (kept.has(at - 1) || kept.has(at + 1)) partitions.push([values]);
    }
    return partitions;
  }

  private async examine(info: TableInfo): Promise<LiveTable> {
    const { viewQuery, partitionColumns: columns } = info;
    const table = { info, real: [], shown: [], dated: [], files: new Map() };
    if (viewQuery !== undefined) {
      if (literalsOf(viewQuery).every((one) => TRIVIAL.includes(one) || this.literals.has(one))) return table;
      throw leftOut("It is a view with literals that no job has. Put its CREATE VIEW in a file under `schema`.");
    }
    const isPlain = !keepsRowsElsewhere(info) && !info.properties.storage_handler && !info.properties.table_type;
    if (!isPlain) throw leftOut("It does not keep its rows as plain files.");
    // The engine's own refusal could repeat a property of the table.
    const listing = await listingOf(info, this.access).catch((error: unknown) => {
      throw problemOf(error).code === "refused" ? leftOut("Its files cannot be listed.") : error;
    });
    const all = columns.length === 0 ? [[]] : listing.partitions;
    const dated = [...columns.keys()].filter((at) => {
      const values = [...new Set(all.map((own) => own[at] ?? ""))];
      return values.some(dateTest(columns[at] as TableInfo["columns"][number], values));
    });
    const orderOf = (values: string[]): string => [...dated.map((at) => values[at]), ...values].join(" ");
    const real = all.toSorted((a, b) => naturally(orderOf(a), orderOf(b))).slice(-MOST_SEEN);
    return { ...table, listing, real, shown: disguise(columns, real, this.literals), dated };
  }
}

const leftOut = (reason: string): CheckError => new CheckError("refused", reason);
