// Hive 3.1.3 with two NameNodes, checked by an account that has only SELECT and a scratch database.
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "@jest/globals";
import { ACCOUNT, createAccount, grantReading, Hive3 } from "../servers/hive3.js";
import { asReported, check, harmlessly } from "../support/checking.js";
import { scratchContents } from "../support/production.js";
import { built, Repository, serverFolder, startNode } from "../support/repository.js";
import { partitionsOf, sql, total, useWarehouse } from "../support/warehouse.js";
import { GATHERED, reportOf, SCATTERED, WORDS } from "../support/words.js";

const SPLIT = 250_000;
const cluster = new Hive3(serverFolder(), {
  "tez.grouping.min-size": SPLIT,
  "tez.grouping.max-size": SPLIT,
  "mapreduce.input.fileinputformat.split.maxsize": SPLIT,
});
const SETTINGS = {
  "hive.exec.dynamic.partition.mode": "nonstrict",
  "hive.exec.orc.split.strategy": "BI",
  "hive.merge.mapfiles": false,
};

beforeAll(async () => {
  useWarehouse((await cluster.start()).access);
  await createAccount();
  await sql(`${WORDS}; SET mapred.reduce.tasks=12;
    CREATE TABLE prod.events STORED AS ORC AS
    SELECT id, concat('w', cast(log2(1 + pmod(murmur_hash(id), 300)) AS int)) AS word, md5(cast(id AS string)) AS note
    FROM (SELECT w.id * 30 + n AS id FROM prod.words w LATERAL VIEW posexplode(split(space(29), ' ')) e AS n, blank) ids
    DISTRIBUTE BY id;
    SET mapred.reduce.tasks=1;
    CREATE TABLE prod.labels (word string, label string) STORED AS ORC TBLPROPERTIES ('transactional'='true');
    INSERT INTO prod.labels SELECT DISTINCT word, upper(word) FROM prod.events; DELETE FROM prod.labels WHERE word = 'w3';
    CREATE TABLE prod.lines STORED AS TEXTFILE AS SELECT * FROM prod.events DISTRIBUTE BY id;
    SET mapred.reduce.tasks=4;
    CREATE TABLE prod.nested STORED AS PARQUET AS
    SELECT *, named_struct('os', word, 'build', id % 40) AS device FROM prod.events DISTRIBUTE BY id;
    CREATE TABLE prod.notes (id int, note string) PARTITIONED BY (word string) STORED AS ORC`);
  await grantReading("prod");
  await sql("CREATE TABLE prod.secret (id int, word string)");
}, 900_000);
afterAll(() => cluster.remove());

function repositoryOf(scripts, hive = {}, sample = { keepFor: "0s" }) {
  const config = JSON.stringify({ hive: { ...cluster.hive, ...hive }, settings: SETTINGS, sample });
  const jobs = Object.entries(scripts).map(([name, script]) => [`${name}.hql`, script]);
  return Repository.with({ "writegate.yml": config, ...Object.fromEntries(jobs) });
}

test("it listens on loopback only", () => {
  expect(cluster.listening()).toContain(`127.0.0.1:${cluster.state.hivePort}`);
  expect(cluster.listening().filter((address) => !address.startsWith("127.0.0.1:"))).toEqual([]);
});

test("a whole run equals a plain one, its fix is proved, and no file is left", async () => {
  const { jobs } = await check(repositoryOf({ job: SCATTERED.sql }), ["--all"]);
  await sql(SCATTERED.sql);
  expect(jobs.job.outputs[0].partitions).toEqual(asReported(await partitionsOf("prod.by_word")));
  expect(jobs.job.findings[0].fix).toMatchObject({ verified: true, files: 6 });
  expect(await scratchContents()).toEqual([]);
});

test("the account can take a profile, from which a change gets the full run's files", async () => {
  const job = `INSERT OVERWRITE TABLE prod.notes PARTITION (word) SELECT id, note, e.word FROM prod.events e
    JOIN prod.labels l ON e.word = l.word WHERE id % 2 = 1`;
  const repository = repositoryOf({ job: `${job} DISTRIBUTE BY e.word` });
  await sql(`${job} DISTRIBUTE BY e.word`, SETTINGS);
  const { stdout } = await harmlessly(() => repository.writegate(["profile", "--out", "p.json"]));
  expect(stdout).toMatch(/^Wrote p.json/);
  const { jobs } = await check(repository.write({ "job.hql": job }), ["--profile", "p.json", "--no-fix"]);
  await sql(job, SETTINGS);
  const files = total((await partitionsOf("prod.notes")).map(({ sizes }) => sizes.length));
  await sql("TRUNCATE TABLE prod.notes");
  expect(jobs.job).toMatchObject({ verdict: "fail", method: "profile" });
  expect(Math.abs(jobs.job.outputs[0].files / files - 1)).toBeLessThan(0.25);
});

describe("with split sizes that no session may set, a miniature gives the full run's files", () => {
  const INTO = "INSERT OVERWRITE TABLE prod.notes PARTITION (word)";
  const SCRIPTS = {
    acid_join: `${INTO} SELECT id, concat(label, note), e.word FROM prod.events e JOIN prod.labels l ON e.word = l.word`,
    mapreduce: `SET hive.execution.engine=mr; ${INTO} SELECT id, note, word FROM prod.events`,
    mapreduce_reducers: `SET hive.execution.engine=mr; SET hive.exec.reducers.bytes.per.reducer=300000;
      ${INTO} SELECT id, note, word FROM prod.nested DISTRIBUTE BY id`,
    one_large_text_file: `${INTO} SELECT id, note, word FROM prod.lines`,
    struct_beside_a_lookup: `${INTO} SELECT id, note, label FROM prod.nested n JOIN prod.labels l ON n.word = l.word`,
    view: `CREATE VIEW prod.odd AS SELECT id, note, word FROM prod.events WHERE id % 2 = 1; ${INTO} SELECT * FROM prod.odd; DROP VIEW prod.odd`,
  };
  test.each(Object.entries(SCRIPTS))("%s", async (_, job) => {
    const { jobs } = await check(repositoryOf({ job }), ["--all", "--sample", "--no-fix"]);
    await sql(`TRUNCATE TABLE prod.notes; ${job}`, SETTINGS);
    const partitions = await partitionsOf("prod.notes");
    const sizes = partitions.flatMap((partition) => partition.sizes);
    expect(jobs.job).toMatchObject({ verdict: "fail", method: "sample", findings: [{ layer: "write-concurrency" }] });
    expect(jobs.job.outputs[0].writers).toBe(Math.max(...partitions.map((partition) => partition.sizes.length)));
    expect(Math.abs(jobs.job.outputs[0].files / sizes.length - 1)).toBeLessThanOrEqual(0.1);
    expect(Math.abs(jobs.job.outputs[0].bytes / total(sizes) - 1)).toBeLessThanOrEqual(0.25);
  });
});

test("a join that production writes row by row does not meet the bugs of Hive's vectorized code", async () => {
  await sql(`CREATE TABLE prod.fares STORED AS ORC AS SELECT id, cast(id / 100 AS decimal(7,2)) AS fare FROM prod.events;
    CREATE TABLE prod.fleets STORED AS TEXTFILE AS SELECT id, word FROM prod.words;
    CREATE TABLE prod.by_fleet (id int, fare decimal(7,2)) PARTITIONED BY (word string) STORED AS ORC`);
  for (const table of ["fares", "fleets", "by_fleet"]) await grantReading(`prod.${table}`);
  const job = `INSERT OVERWRITE TABLE prod.by_fleet PARTITION (word)
    SELECT t.id, fare, coalesce(word, 'none') FROM prod.fares t LEFT JOIN prod.fleets f ON t.id % 3500 = f.id`;
  const { jobs } = await check(repositoryOf({ job }), ["--all", "--sample", "--no-fix"]);
  await sql(job, SETTINGS);
  const files = (await partitionsOf("prod.by_fleet")).flatMap((partition) => partition.sizes).length;
  expect(jobs.job).toMatchObject({ method: "sample", outputs: [{ files }] });
});

test("an audit counts what a listing does", async () => {
  const { stdout } = await harmlessly(() => repositoryOf({}).writegate(["audit", "prod.notes", "--format=json"]));
  const sizes = (await partitionsOf("prod.notes")).flatMap((partition) => partition.sizes);
  expect(JSON.parse(stdout).tables).toMatchObject([{ files: sizes.length, bytes: total(sizes) }]);
});

test("what the authorizer prevents is not checked, and names what is missing", async () => {
  const scripts = {
    right: GATHERED.sql.replace("prod.words", "prod.secret"),
    setting: `SET tez.grouping.max-size=1; ${GATHERED.sql}`,
  };
  const { code, jobs } = await check(repositoryOf(scripts), ["--all"]);
  expect(code).toBe(2);
  expect(jobs.right.reason).toContain("The account lacks SELECT on prod.secret.");
  expect(jobs.setting.reason).toContain(
    "`tez\\.grouping\\.max-size` added to hive.security.authorization.sqlstd.confwhitelist.append",
  );
});

describe("a job that writes a directory", () => {
  const job = `SET mapred.reduce.tasks=3;
    INSERT OVERWRITE DIRECTORY '/data/words' SELECT id, word FROM prod.words DISTRIBUTE BY id`;

  test("is measured with the documented grants", async () => {
    const { jobs } = await check(repositoryOf({ job }), ["--all", "--no-fix"]);
    expect(jobs.job).toMatchObject({ verdict: "pass", outputs: [{ table: "/data/words", files: 3 }] });
  });

  test("names the missing right where the account may only list the scratch database, unlike a table's job", async () => {
    await createAccount("listed", "r-x");
    const repository = repositoryOf({ job, table: GATHERED.sql }, { scratchDatabase: "listed" });
    const { stdout } = await repository.writegate(["check", "--all", "--no-fix", "--format=json"]);
    await sql("DROP DATABASE listed; dfs -rm -r -f /warehouse/external/listed.db");
    expect(JSON.parse(stdout).jobs).toMatchObject([
      {
        verdict: "not-checked",
        reason: expect.stringMatching(/tried in \S+\/listed\.db, where the account may not write/),
      },
      reportOf(GATHERED),
    ]);
  });
});

test("a check finishes while the active NameNode changes, time and again", async () => {
  const { root } = repositoryOf({ bad: SCATTERED.sql, good: GATHERED.sql });
  const { stdout, failovers } = await harmlessly(async () => {
    const { child, finished } = startNode(
      [join(await built(), "cli.js"), "check", "--all", "--no-fix", "--format=json"],
      root,
    );
    let failovers = 0;
    for (; child.exitCode === null; failovers++) {
      await cluster.failOver();
      await Promise.race([finished, new Promise((resolve) => setTimeout(resolve, 2000))]);
    }
    return { ...(await finished), failovers };
  });
  expect(JSON.parse(stdout).jobs).toMatchObject([reportOf(SCATTERED), reportOf(GATHERED)]);
  expect(failovers).toBeGreaterThan(1);
});

test("three checks at once give the same, right figures, and a sweep takes their miniatures' files", async () => {
  const repository = repositoryOf({ job: SCATTERED.sql }, {}, { keepFor: "1d" });
  const run = () => repository.writegate(["check", "--all", "--sample", "--no-fix", "--format=json"]);
  const runs = await harmlessly(() => Promise.all([run(), run(), run(), repository.writegate(["sweep"])]));
  const [first, ...others] = runs.slice(0, 3).map(({ stdout }) => JSON.parse(stdout).jobs[0]);
  expect(first).toMatchObject(reportOf(SCATTERED));
  for (const { outputs } of others) expect(outputs).toEqual(first.outputs);

  await sql("dfs -mkdir -p /warehouse/external/writegate.db/wg_0123456789ab_1_orphan/word=w0");
  expect(await repository.writegate(["sweep", "--older-than=0s"])).toMatchObject({ code: 0 });
  expect(await scratchContents()).toEqual([]);
});

describe("doctor", () => {
  const doctor = async (hive) => {
    const { code, stdout } = await harmlessly(() => repositoryOf({}, hive).writegate(["doctor", "--format=json"]));
    return {
      code,
      ...Object.fromEntries(JSON.parse(stdout).steps.map(({ step, status, detail }) => [step, `${status}: ${detail}`])),
    };
  };

  test("finds the account fit, and unable to write elsewhere", async () => {
    expect(await doctor({})).toMatchObject({
      code: 0,
      "signing in": `ok: Signed in as ${ACCOUNT}.`,
      engine: "ok: Hive 3.1.3 on Tez.",
      listing: expect.stringMatching(/^ok/),
      settings: expect.stringMatching(/^warn.*tez\\\.grouping/),
      "outside scratch": expect.stringMatching(/^ok/),
    });
  });

  test("finds a grant, a database and a directory that let it", async () => {
    await sql(`GRANT INSERT ON TABLE prod.notes TO USER ${ACCOUNT}; CREATE DATABASE mine;
      ALTER DATABASE mine SET OWNER USER ${ACCOUNT}; dfs -chmod 777 /warehouse/managed/mine.db`);
    expect((await doctor({}))["outside scratch"]).toMatch(
      /^warn.*INSERT on prod.notes, create tables in mine and write to \S+mine.db/,
    );
  });

  test("names a scratch database that is not the account's, and a directory that it may not list", async () => {
    expect((await doctor({ scratchDatabase: "prod" }))["scratch database"]).toMatch(
      /^fail: The account lacks ownership on prod/,
    );
    await sql(`CREATE DATABASE unlisted; ALTER DATABASE unlisted SET OWNER USER ${ACCOUNT}`);
    const { stdout } = await repositoryOf({}, { scratchDatabase: "unlisted" }).writegate(["doctor"]);
    expect(stdout).toMatch(/^fail +listing +WebHDFS could not list.*Permission denied/m);
  });
});
