// The scratch tables that the guard is tried on, and the statements that it is given. They are the same on each engine.
import { ensureScratchDatabase } from "../../src/backends/live/scratch/database.js";
import { Guard } from "../../src/backends/live/scratch/guard.js";
import { Scratch } from "../../src/backends/live/scratch/scratch.js";
import { noAllowances } from "../../src/sql/allow/allowances.js";
import { parseStatement } from "../../src/sql/parse.js";
import { evenIfRefused } from "./recording.js";

export const RUN = "0123456789ab";
export const OTHER_RUN = "ffffffffffff";

export const TWIN = `writegate.wg_${RUN}_1_totals`;
export const UNMARKED = `writegate.wg_${RUN}_2_unmarked`;
/** Marked as this run's, with files outside the scratch database. Each engine's tables define it. */
export const STRAY = `writegate.wg_${RUN}_3_stray`;
export const OF_OTHER_RUN = `writegate.wg_${OTHER_RUN}_1_totals`;
export const EXPIRED = `writegate.wg_${OTHER_RUN}_2_miniature`;

export const marked = (run, more = "") => `TBLPROPERTIES ('writegate.run' = '${run}'${more})`;

export const scratchTables = (storage) => `
  CREATE DATABASE IF NOT EXISTS writegate;
  CREATE TABLE ${TWIN} (customer int, amount double) ${storage} ${marked(RUN)};
  CREATE TABLE ${UNMARKED} (n int) ${storage};
  CREATE TABLE ${OF_OTHER_RUN} (n int) ${storage} ${marked(OTHER_RUN)};
  CREATE TABLE ${EXPIRED} (n int) ${storage} ${marked(OTHER_RUN, ", 'writegate.expires' = '1'")};`;

export const GUARDED = {
  query: "SELECT code FROM ods.countries WHERE code = 'none'",
  insertIntoTwin: `INSERT INTO ${TWIN} SELECT customer, amount FROM ods.orders WHERE dt = '2026-03-01' AND id < 0`,
  insertIntoUnmarked: `INSERT INTO ${UNMARKED} SELECT 1`,
  dropStray: `DROP TABLE ${STRAY}`,
  dropOfOtherRun: `DROP TABLE ${OF_OTHER_RUN}`,
  dropExpired: `DROP TABLE ${EXPIRED}`,
};

/** For the engine's own account of a write, which the guard asks for after its own reading of the text. */
export const INTO_PRODUCTION = "INSERT INTO sales.totals SELECT 1, 2.0";

/** A run's id is random, and a recording needs the same one each time. */
export async function scratchOn({ session, settings }) {
  const roots = await ensureScratchDatabase(session, "writegate", settings);
  return Object.assign(new Scratch("writegate"), { runId: RUN, roots });
}

export const guardOn = async (connection) => new Guard(connection.session, await scratchOn(connection), noAllowances);

export async function objectionTo(connection, statement, tables) {
  const { session } = connection;
  return session.dialect.whyUnsafe(session, statement, {
    tables,
    database: "default",
    scratch: await scratchOn(connection),
  });
}

export async function askGuard(connection) {
  await objectionTo(connection, parseStatement(INTO_PRODUCTION, "default"), []);
  const guard = await guardOn(connection);
  for (const sql of Object.values(GUARDED)) await evenIfRefused(guard.run(sql));
}
