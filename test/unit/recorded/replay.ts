import { hiveDialect } from "../../../src/backends/hive/dialect.js";
import { sparkDialect } from "../../../src/backends/spark/dialect.js";
import { connectionTo, Replay } from "../../recording/recording.js";

/** A session and a file lister that answer as the engine did when it was recorded. */
export const replay = (engine) => connectionTo(new Replay(engine), engine === "spark" ? sparkDialect : hiveDialect);

/** Each recorded Hive, with each execution engine that it was recorded on. */
export const HIVES = [
  ["hive4", "tez"],
  ["hive4", "mr"],
  ["hive3", "tez"],
];

/** From "id bigint, name string". */
export const columns = (list) =>
  list.split(", ").map((column) => ({ name: column.split(" ")[0], type: column.split(" ")[1] }));
