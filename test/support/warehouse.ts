// Plain access to a test cluster, by default the sandbox, with no twins and no guard. It lists files by its own means.
import { openSession } from "../../src/cluster/thrift/open-session.js";
import { parseHiveUrl } from "../../src/cluster/url.js";
import { findSandbox } from "../../src/sandbox/server.js";
import { splitStatements } from "../../src/sql/split.js";

export async function sandbox() {
  const running = await findSandbox();
  if (!running) throw new Error("The sandbox is not running.");
  return running;
}

let chosen;

/** `access` has a `url` and `webhdfs` URLs, and may have a delegation `token` and statements to run `first`. */
export function useWarehouse(access) {
  chosen = access;
}

async function warehouse() {
  if (chosen) return chosen;
  const { url, webhdfs } = await sandbox();
  return { url, webhdfs: [webhdfs] };
}

export async function plainSession() {
  const { url, first = [] } = await warehouse();
  const timeouts = { callTimeoutSeconds: 120, statementTimeoutSeconds: 3600 };
  const session = await openSession({ ...parseHiveUrl(url), user: "hive", ...timeouts });
  for (const statement of first) await session.run(statement);
  return session;
}

async function listStatus(path) {
  const { webhdfs, token } = await warehouse();
  for (const nameNode of webhdfs) {
    const reply = await fetch(
      `${nameNode}/webhdfs/v1${path}?op=LISTSTATUS&${token ? `delegation=${token}` : "user.name=hive"}`,
    );
    const body = await reply.json();
    if (reply.status === 404) return [];
    if (body.RemoteException?.exception !== "StandbyException") return body.FileStatuses.FileStatus;
  }
  throw new Error("No NameNode is active.");
}

/** Runs a script in a session of its own, and gives the rows of its last statement. */
export async function sql(script, settings = {}) {
  const session = await plainSession();
  try {
    for (const [key, value] of Object.entries(settings)) await session.run(`SET ${key}=${value}`);
    let rows = [];
    for (const { text } of splitStatements(script)) ({ rows } = await session.run(text));
    return rows;
  } finally {
    await session.close();
  }
}

/** Every file and directory below an HDFS path. */
export async function entriesUnder(root, below = "") {
  const path = `${root}/${below}`.split("/").map(encodeURIComponent).join("/");
  const entries = [];
  for (const { pathSuffix, type, length, modificationTime } of await listStatus(path)) {
    entries.push({ path: below + pathSuffix, isFile: type === "FILE", bytes: length, modified: modificationTime });
    if (type === "DIRECTORY") entries.push(...(await entriesUnder(root, `${below}${pathSuffix}/`)));
  }
  return entries;
}

export async function directoryOf(table) {
  const [, location] = (await sql(`DESCRIBE FORMATTED ${table}`)).find(([name]) => name.startsWith("Location:"));
  return new URL(location.trim()).pathname;
}

/** The sizes of the data files in each partition of a table or a directory, sorted by spec. */
export async function partitionsOf(target) {
  const partitions = new Map();
  for (const { path, isFile, bytes } of await entriesUnder(
    target.startsWith("/") ? target : await directoryOf(target),
  )) {
    const names = path.split("/");
    if (!isFile || names.some((name) => /^[._]/.test(name))) continue;
    const spec = decodeURIComponent(names.filter((name) => name.includes("=")).join("/"));
    partitions.set(spec, [...(partitions.get(spec) ?? []), bytes]);
  }
  return [...partitions].map(([spec, sizes]) => ({ spec, sizes })).sort((a, b) => (a.spec < b.spec ? -1 : 1));
}

export const total = (numbers) => numbers.reduce((sum, number) => sum + number, 0);
