import { once } from "node:events";
import { connect, createServer } from "node:net";
import { afterEach, describe, expect, test } from "@jest/globals";
import { openSession } from "../../../src/cluster/thrift/open-session.js";
import { parseHiveUrl } from "../../../src/cluster/url.js";
import { CheckError } from "../../../src/errors.js";
import { checkJobs, harmlessly } from "../../support/checking.js";
import { FaultProxy } from "../../support/proxy.js";
import { Repository } from "../../support/repository.js";
import { sandbox, sql } from "../../support/warehouse.js";

const PASSWORD = "s3cret-Passw0rd";
const closers = [];
afterEach(() => {
  for (const close of closers.splice(0)) close();
});

async function serve(onConnection) {
  const server = createServer({ allowHalfOpen: true }, (socket) => {
    closers.push(() => socket.destroy());
    onConnection(socket.on("error", () => {}));
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  closers.push(() => server.close());
  return server;
}

const FAULTS = {
  refuses: async () => {
    const server = await serve(() => {});
    const { port } = server.address();
    await new Promise((closed) => server.close(closed));
    return port;
  },
  "hangs up": async () => (await serve((socket) => socket.once("data", () => socket.end()))).address().port,
  "stays silent": async () => (await serve(() => {})).address().port,
};

async function expectUnchecked(hive, reason) {
  const repository = Repository.with({
    "writegate.yml": JSON.stringify({ hive: { ...hive, user: "hive" } }),
    "job.hql": "INSERT OVERWRITE TABLE prod.outside SELECT * FROM prod.words",
  });
  const { code, stdout, stderr } = await repository.writegate(["check", "job.hql", "--format=json"], {
    WRITEGATE_HIVE_PASSWORD: PASSWORD,
  });
  expect(JSON.parse(stdout)).toMatchObject({
    verdict: "not-checked",
    jobs: [{ reason: expect.stringMatching(reason) }],
  });
  expect(stdout + stderr).not.toMatch(new RegExp(`${PASSWORD}|^\\s+at `, "m"));
  expect(code).toBe(2);
}

test.each([
  ["refuses", /refused the connection\. Check/],
  ["hangs up", /closed the connection\. Check/],
  ["stays silent", /did not answer within 1 s\. Check/],
])("a HiveServer2 that %s", async (fault, reason) => {
  const url = `jdbc:hive2://127.0.0.1:${await FAULTS[fault]()}/default`;
  await expectUnchecked({ url, webhdfs: (await sandbox()).webhdfs, callTimeout: "1s" }, reason);
});

test("a ZooKeeper that stays silent", async () => {
  const url = `jdbc:hive2://127.0.0.1:${await FAULTS["stays silent"]()}/;serviceDiscoveryMode=zooKeeper`;
  await expectUnchecked({ url, webhdfs: (await sandbox()).webhdfs, callTimeout: "1s" }, /ZooKeeper.*did not answer/);
});

function answerNotFound(socket) {
  const missing = JSON.stringify({ RemoteException: { exception: "FileNotFoundException", message: "" } });
  const head = `HTTP/1.1 404 Not Found\r\nConnection: close\r\nContent-Length: ${missing.length}`;
  socket.once("data", () => socket.end(`${head}\r\n\r\n${missing}`));
}

test("a WebHDFS of another cluster is not taken for an empty output", async () => {
  const other = await serve(answerNotFound);
  const hive = { url: (await sandbox()).url, webhdfs: `http://127.0.0.1:${other.address().port}` };
  await expectUnchecked(hive, /WebHDFS does not have. Check that hive.webhdfs/);
});

test.each(Object.keys(FAULTS))("a WebHDFS that %s", async (fault) => {
  const hive = { url: (await sandbox()).url, webhdfs: `http://127.0.0.1:${await FAULTS[fault]()}`, callTimeout: "10s" };
  await expectUnchecked(hive, /WebHDFS.*Check/s);
});

test("a connection that is cut in the middle of a job leaves no twin", async () => {
  const { url, webhdfs } = await sandbox();
  const proxy = await serve((client) => {
    const server = connect(Number(/:(\d+)\//.exec(url)[1]), "127.0.0.1").on("error", () => {});
    closers.push(() => server.destroy());
    server.pipe(client);
    client.on("data", (bytes) =>
      bytes.includes("EXPLAIN FORMATTED AUTHORIZATION INSERT") ? client.destroy() : server.write(bytes),
    );
  });
  await harmlessly(() =>
    expectUnchecked({ url: `jdbc:hive2://127.0.0.1:${proxy.address().port}/`, webhdfs }, /closed the connection/),
  );
});

const slow = `INSERT OVERWRITE TABLE prod.outside SELECT count(DISTINCT md5(concat(a.note, n))), 'x'
  FROM ods.orders a LATERAL VIEW posexplode(split(space(500), ' ')) e AS n, blank`;

test("a session is not closed from outside while the server is cancelling its statement", async () => {
  const { url, webhdfs } = await sandbox();
  const calls = [];
  const proxy = await serve((client) => {
    const server = connect(Number(/:(\d+)\//.exec(url)[1]), "127.0.0.1").on("error", () => {});
    closers.push(() => server.destroy());
    server.pipe(client);
    const own = [];
    calls.push(own);
    client.on("data", (bytes) => {
      own.push(...(bytes.toString("latin1").match(/(?:Open|Close)Session|(?<! )INSERT OVERWRITE/g) ?? []));
      if (own.at(-1) === "INSERT OVERWRITE" && bytes.includes("CloseOperation")) server.unpipe(client);
      server.write(bytes);
    });
  });
  const limits = { statementTimeout: "5s", callTimeout: "10s" };
  const hive = { url: `jdbc:hive2://127.0.0.1:${proxy.address().port}/`, webhdfs, user: "hive", ...limits };
  const { jobs } = await checkJobs({ slow }, { hive });
  expect(jobs.slow.reasonCode).toBe("timeout");
  expect(calls).toContainEqual(["OpenSession", "INSERT OVERWRITE"]);
  expect(calls).not.toContainEqual(["CloseSession"]);
});

test("a job that outlasts its time limit is stopped, and leaves no twin", async () => {
  const { jobs } = await checkJobs({ slow }, { hive: { url: "sandbox", jobTimeout: "10s" } });
  expect(jobs.slow).toMatchObject({ reasonCode: "timeout", reason: expect.stringContaining("raise hive.jobTimeout") });
});

describe("while another user holds the compile lock", () => {
  const CREATE = "CREATE VIEW default.compiled_late AS SELECT 1 AS n";

  /** Hive lists the source of a LOAD while compiling, so the lock is held until the source's server answers. */
  async function holdCompileLock() {
    let open;
    const released = new Promise((resolve) => {
      open = resolve;
    });
    const source = await serve((socket) => released.then(() => answerNotFound(socket)));
    const load = `EXPLAIN LOAD DATA INPATH 'webhdfs://127.0.0.1:${source.address().port}/a' INTO TABLE prod.outside`;
    const holder = sql(load).catch((error) => error);
    closers.unshift(open);
    expect(await Promise.race([holder, once(source, "connection").then(() => "held")])).toBe("held");
    return () => {
      open();
      return holder;
    };
  }

  /** The session opens under a long limit. Only the calls that a test is about get the short one. */
  async function sessionBehindProxy({ callTimeoutSeconds = 3, statementTimeoutSeconds }, signal) {
    const { url } = await sandbox();
    const proxy = await new FaultProxy(() => Number(/:(\d+)\//.exec(url)[1])).start();
    closers.push(() => proxy.stop());
    const address = parseHiveUrl(`jdbc:hive2://127.0.0.1:${proxy.port}/`);
    const server = { ...address, user: "hive", callTimeoutSeconds: 60, statementTimeoutSeconds };
    const session = await openSession(server, signal);
    server.callTimeoutSeconds = callTimeoutSeconds;
    return { proxy, session };
  }

  const nextPing = (proxy) =>
    new Promise((seen) => {
      proxy.choose = (request) => void (request.includes("GetOperationStatus") && seen());
    });

  test("a statement waits for longer than hive.callTimeout", async () => {
    // The server must answer each ping in time, also while it collects garbage beside another suite's engine.
    const { proxy, session } = await sessionBehindProxy({ callTimeoutSeconds: 15, statementTimeoutSeconds: 120 });
    const release = await holdCompileLock();
    const result = session.run("SELECT 7");
    await Promise.race([result, nextPing(proxy).then(() => nextPing(proxy))]);
    await release();
    expect((await result).rows).toEqual([["7"]]);
    await session.close();
  });

  test("a server that goes silent is noticed", async () => {
    const { proxy, session } = await sessionBehindProxy({ statementTimeoutSeconds: 3600 });
    await holdCompileLock();
    proxy.choose = () => "stall";
    await expect(session.run("SELECT 7")).rejects.toThrow("did not answer within 3 s. Check the server's load");
    proxy.heal();
    await session.close();
  });

  test.each([
    ["reaches hive.statementTimeout", 2, /cancelled after 2 s\. The server had not started it/],
    ["is cancelled", 3600, /^Cancelled/],
  ])("a statement that %s is not run later", async (_, seconds, reason) => {
    const cancel = new AbortController();
    const { proxy, session } = await sessionBehindProxy({ statementTimeoutSeconds: seconds }, cancel.signal);
    const release = await holdCompileLock();
    void nextPing(proxy).then(() => cancel.abort(new CheckError("timeout", "Cancelled.")));
    await expect(session.run(CREATE)).rejects.toThrow(reason);
    await session.close();
    await release();
    // The abandoned statement is first in line for the lock. If it had created the view, this CREATE would fail.
    await sql(`${CREATE}; DROP VIEW default.compiled_late`);
  });
});
