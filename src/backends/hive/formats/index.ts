import type { TableInfo } from "../../../model/table.js";
import type { Format } from "../../live/dialect.js";
import { isTransactional, refuseForeignStorage } from "../../live/formats/foreign.js";
import { plain } from "../../live/formats/plain.js";
import { acid } from "./acid.js";

const nonTransactional: Format = {
  ...plain,
  whyUnchangeable: ({ inputFormat }) =>
    `It is not transactional${/Orc/.test(inputFormat) ? "" : ", and is not stored as ORC"}.`,
};

export function hiveFormatOf(table: TableInfo): Format {
  refuseForeignStorage(table, (format) => [
    `is stored through ${format}, which writegate measures only on Spark.`,
    "Point hive.url at Spark, or waive the job.",
  ]);
  return isTransactional(table) ? acid : nonTransactional;
}
