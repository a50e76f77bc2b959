// npm run record [hive4|hive3|spark]: asks real engines all that test/unit/recorded asks, and saves their replies.
import { mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { onHive3, onSandbox, onSpark } from "../../bench/support/platform.js";
import { hiveDialect } from "../../src/backends/hive/dialect.js";
import { sparkDialect } from "../../src/backends/spark/dialect.js";
import { SparkFiles } from "../../src/backends/spark/files.js";
import { isListed } from "../../src/model/files.js";
import { dataFolder } from "../../src/sandbox/folders.js";
import { entriesUnder, plainSession, sql } from "../support/warehouse.js";
import { askHive, HIVE_TABLES } from "./hive.js";
import { normaliser } from "./normalise.js";
import { connectionTo, Recorder } from "./recording.js";
import { askSpark, sparkTables } from "./spark.js";

const hdfs = () => ({
  async list(location) {
    const entries = await entriesUnder(new URL(location).pathname);
    return entries.filter(({ path, isFile }) => isFile && path.split("/").every((name) => isListed(name, false)));
  },
  close() {},
});

const hive = (executionEngines) => ({
  dialect: hiveDialect,
  tables: () => HIVE_TABLES,
  files: hdfs,
  ask: (connection) => askHive(connection, executionEngines),
});

const ENGINES = {
  hive4: { start: onSandbox, ...hive(["tez", "mr"]) },
  hive3: { start: onHive3, ...hive(["tez"]) },
  spark: {
    start: onSpark,
    dialect: sparkDialect,
    tables: sparkTables,
    files: () => new SparkFiles(plainSession),
    ask: askSpark,
  },
};

async function record(name) {
  const engine = ENGINES[name];
  const home = dataFolder(name === "spark" ? "spark" : "hive");
  console.error(`Creating the tables on ${name}`);
  await sql(engine.tables(home));
  const [session, files] = [await plainSession(), engine.files()];
  try {
    const [[fileSystem]] = (await session.run("SET fs.defaultFS")).rows;
    const recorder = new Recorder(session, files, normaliser(home, /hdfs:\/\/[^/]+/.exec(fileSystem)?.[0]));
    await engine.ask(await connectionTo(recorder, engine.dialect));
    console.error(`Wrote ${recorder.save(name)}`);
  } finally {
    await files.close();
    await session.close();
  }
}

const names = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(ENGINES);
const unknown = names.find((name) => !(name in ENGINES));
if (unknown) {
  console.error(
    `There is no engine called ${unknown}. Name one of ${Object.keys(ENGINES).join(", ")}, or none for all.`,
  );
  process.exit(2);
}

for (const name of Object.keys(ENGINES).filter((known) => names.includes(known))) {
  // Each recording starts from an empty warehouse, so that its replies do not depend on an earlier one.
  const home = realpathSync(mkdtempSync(join(tmpdir(), "writegate-record-")));
  process.env.WRITEGATE_SANDBOX_DIR = home;
  try {
    await ENGINES[name].start("record", () => record(name));
  } finally {
    rmSync(home, { recursive: true, force: true });
  }
}
