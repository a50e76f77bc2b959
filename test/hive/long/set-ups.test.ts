// Ways in which servers and runners differ from the plainest case, on the sandbox.
import { afterAll, afterEach, beforeAll, expect, test } from "@jest/globals";
import { freePort } from "../../servers/cluster.js";
import { checkJobs, config } from "../../support/checking.js";
import { scratchContents } from "../../support/production.js";
import { FaultProxy } from "../../support/proxy.js";
import { Repository } from "../../support/repository.js";
import { sandbox, sql } from "../../support/warehouse.js";

const JOB = "INSERT OVERWRITE TABLE prod.by_word PARTITION (word) SELECT id, word FROM prod.words DISTRIBUTE BY word";
const RUN = "0123456789ab";
const proxies = [];
let hive;
/** The sandbox's HDFS by another name, which to writegate is another file system. */
let elsewhere;

beforeAll(async () => {
  const { url, webhdfs } = await sandbox();
  hive = { url, webhdfs, user: "hive" };
  elsewhere = `hdfs://${(await sql("SET dfs.namenode.rpc-address.sandbox.nn0"))[0][0].replace(/.*=/, "")}`;
});
afterEach(() => {
  for (const proxy of proxies.splice(0)) proxy.stop();
});
afterAll(() => sql("DROP DATABASE IF EXISTS tiered CASCADE"));

async function proxyFor(url) {
  proxies.push(await new FaultProxy(() => Number(/:(\d+)/.exec(url)[1])).start());
  return proxies.at(-1);
}

const writegate = (args, more = {}, env = {}) =>
  Repository.with({ "writegate.yml": config({ hive: { ...hive, ...more } }), "job.hql": JOB }).writegate(args, env);

test("doctor finds nothing wrong with Hive 4 and its cache of results", async () => {
  expect(await sql("SET hive.query.results.cache.enabled")).toEqual([["hive.query.results.cache.enabled=true"]]);
  expect(await writegate(["doctor"])).toMatchObject({ code: 0, stdout: expect.not.stringMatching(/^fail/m) });
});

test("a server that compiles in the background is read in full, and no proxy of the runner's is used", async () => {
  const proxy = await proxyFor(hive.webhdfs);
  proxy.choose = () => 403;
  const env = { http_proxy: `http://127.0.0.1:${proxy.port}`, no_proxy: "", NO_PROXY: "" };
  const url = `${hive.url};fetchSize=50?hive.server2.async.exec.async.compile=true`;
  const { stdout } = await writegate(["check", "job.hql", "--format=json"], { url }, env);
  expect(JSON.parse(stdout).jobs).toMatchObject([{ verdict: "pass", outputs: [{ files: 6 }] }]);
});

test.each(["doctor", "check job.hql"])("%s names a server whose tasks serialize their rows", async (command) => {
  const { code, stdout } = await writegate(command.split(" "), {
    url: `${hive.url}?hive.server2.thrift.resultset.serialize.in.tasks=true`,
  });
  expect([code, stdout]).toEqual([2, expect.stringContaining("serialize.in.tasks=false")]);
});

test("a partition on a file system that WebHDFS does not serve is not taken for an empty one", async () => {
  await sql(`CREATE DATABASE tiered; CREATE EXTERNAL TABLE tiered.words (id int) PARTITIONED BY (word string);
    INSERT INTO tiered.words PARTITION (word = 'hot') VALUES (1);
    ALTER TABLE tiered.words ADD PARTITION (word = 'cold') LOCATION '${elsewhere}/data/cold'; dfs -rm -r /data/cold`);
  const unknown = expect.stringContaining("on another file system");
  await sql(`CREATE EXTERNAL TABLE tiered.same_path (id int, word string) LOCATION '${elsewhere}/data/outside'`);
  const { jobs } = await checkJobs({
    missing: JOB.replace("prod.words", "tiered.words"),
    present: JOB.replace("prod.words", "tiered.same_path"),
  });
  for (const job of [jobs.missing, jobs.present])
    expect(job).toMatchObject({ verdict: "not-checked", reason: unknown });
  expect(await writegate(["audit", "tiered.words"])).toMatchObject({ code: 2, stdout: unknown });
});

test("a source on another mount of ViewFS is found through the mount table, or is not run", async () => {
  const mounts = {
    "fs.viewfs.mounttable.federated.link./near": "hdfs://sandbox/data",
    "fs.viewfs.mounttable.federated.link./far": `${elsewhere}/data`,
  };
  const url = `${hive.url}?${Object.entries(mounts)
    .map((pair) => pair.join("="))
    .join(";")}`;
  const create = (mount) => `CREATE EXTERNAL TABLE tiered.${mount} (id int, word string)
    ROW FORMAT DELIMITED FIELDS TERMINATED BY '\\t' LOCATION 'viewfs://federated/${mount}/outside';`;
  await sql(`CREATE DATABASE IF NOT EXISTS tiered; ${create("near")} ${create("far")}`, mounts);
  const scripts = { near: JOB.replace("prod.words", "tiered.near"), far: JOB.replace("prod.words", "tiered.far") };
  const { jobs } = await checkJobs(scripts, { hive: { ...hive, url }, sample: { maxScan: "10B" } });
  expect(jobs.near.reason).toMatch(/It reads \d+ B, and a check may scan/);
  expect(jobs.far.reason).toContain("on another file system");
});

test("doctor asks a silent WebHDFS about one database only", async () => {
  const proxy = await proxyFor(hive.webhdfs);
  let questions = 0;
  proxy.choose = (request) => (/op=CHECKACCESS/i.test(request) && ++questions ? "stall" : undefined);
  const url = `${hive.url}?hive.server2.enable.doAs=true`;
  const { stdout } = await writegate(["doctor"], { url, webhdfs: `http://127.0.0.1:${proxy.port}`, callTimeout: "8s" });
  expect([questions, stdout]).toEqual([1, expect.stringContaining("and of each database after it")]);
});

test("a silent HiveServer2 is waited for once, and doctor names a spare NameNode that is down", async () => {
  const proxy = await proxyFor(hive.url);
  let tries = 0;
  proxy.choose = () => ++tries && "stall";
  const spare = `http://127.0.0.1:${await freePort()}`;
  const url = hive.url.replace("//", `//127.0.0.1:${proxy.port},`);
  const more = { url, webhdfs: [hive.webhdfs, spare].flat(), callTimeout: "8s" };
  expect((await writegate(["check", "job.hql"], more)).code).toBe(0);
  expect(tries).toBe(1);
  const { code, stdout } = await writegate(["doctor"], { ...more, url: hive.url });
  expect([code, /^warn +listing.*/m.exec(stdout)[0]]).toEqual([
    0,
    expect.stringContaining(`${spare} could not be reached`),
  ]);
});

test("sweep leaves a table that it cannot describe or may not drop, and takes the others", async () => {
  const [unreadable, moved, stale] = ["1_unreadable", "3_moved", "2_stale"].map((name) => `wg_${RUN}_${name}`);
  const create = (name, clause = "", more = ", 'writegate.expires'='1'") =>
    `CREATE EXTERNAL TABLE writegate.${name} (id int) ${clause} TBLPROPERTIES ('external.table.purge'='true', 'writegate.run'='${RUN}'${more});`;
  await sql(`${create(unreadable, "", "")} ${create(stale)} ${create(moved, "LOCATION '/tmp/moved'")}`);
  const proxy = await proxyFor(hive.url);
  proxy.choose = (request) => {
    if (!request.includes("DESCRIBE FORMATTED") || !request.includes(unreadable)) return undefined;
    proxy.choose = () => undefined;
    return Buffer.from(request.replace("DESCRIBE", "DESCRIB_"), "latin1");
  };
  const { code } = await writegate(["sweep"], { url: `jdbc:hive2://127.0.0.1:${proxy.port}` });
  const left = await scratchContents();
  await sql(`DROP TABLE writegate.${unreadable}; DROP TABLE writegate.${moved}`);
  expect([code, ...[unreadable, moved, stale].map((name) => left.includes(name))]).toEqual([2, true, true, false]);
});
