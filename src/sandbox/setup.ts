import { createHash } from "node:crypto";
import { existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { type SqlSession, StatementError } from "../cluster/session.js";
import { openSession } from "../cluster/thrift/open-session.js";
import { parseHiveUrl } from "../cluster/url.js";
import { CheckError } from "../errors.js";
import { decodeText } from "../sql/decode.js";
import { splitStatements } from "../sql/split.js";
import type { Progress } from "../words.js";
import { dataFolder, exclusively } from "./folders.js";
import type { RunningSandbox } from "./server.js";

const CREATES =
  /^create\s+(?:(?:external|transactional|managed)\s+)*(table|view)\s+(?:if\s+not\s+exists\s+)?([\w`.]+)/i;

/** Runs the setup files, unless the same contents have already been applied to this sandbox. */
export async function applySetup(sandbox: RunningSandbox, paths: string[], progress: Progress): Promise<void> {
  if (paths.length === 0) return;
  const scripts = paths.map((path) => ({ path, text: decodeText({ path, bytes: readFileSync(path) }) }));
  const fingerprint = scripts.map(({ text }) => createHash("sha256").update(text).digest("hex")).join("\n");
  const folder = join(dataFolder(sandbox.engine), "setup");
  const applied = join(folder, "applied");
  await exclusively(folder, async () => {
    if (existsSync(applied) && readFileSync(applied, "utf8").startsWith(fingerprint)) return;
    rmSync(applied, { force: true });
    const cleared = new Set<string>();
    for (const { path, text } of scripts) {
      progress(`Setting up the sandbox with ${basename(path)}`);
      await inSandboxSession(sandbox, (session) => runFile(session, path, text, cleared));
    }
    writeFileSync(applied, fingerprint);
  });
}

async function runFile(session: SqlSession, path: string, script: string, cleared: Set<string>): Promise<void> {
  for (const { text, line } of splitStatements(script)) {
    try {
      // Drop a table before its first CREATE, since one from an earlier setup would clash or get its rows twice.
      const [, kind, name] = CREATES.exec(text) ?? [];
      if (kind && name && !cleared.has(name)) await dropWithFiles(session, kind, name);
      if (name) cleared.add(name);
      await session.run(text.replace(/^create\s+(?:database|schema)\s+(?!if\s)/i, "CREATE DATABASE IF NOT EXISTS "));
    } catch (error) {
      if (!(error instanceof StatementError)) throw error;
      const cause = `The sandbox's setup failed at ${path}, line ${line}`;
      throw new CheckError("config", `${cause}: ${error.message} Correct that file.`);
    }
  }
}

async function dropWithFiles(session: SqlSession, kind: string, name: string): Promise<void> {
  // Makes the DROP delete an external table's files. The error for a table that does not exist is ignored.
  await session.run(`ALTER TABLE ${name} SET TBLPROPERTIES ('external.table.purge'='true')`).catch(() => {});
  await session.run(`DROP ${kind} IF EXISTS ${name}${name.split(".").length > 2 ? " PURGE" : ""}`);
}

export const SANDBOX_USER = "hive";

/** Does `work` in a session with no guard. That is safe, since the sandbox holds nothing of production. */
export async function inSandboxSession<Result>(
  { url }: RunningSandbox,
  work: (session: SqlSession) => Promise<Result>,
): Promise<Result> {
  const timeouts = { callTimeoutSeconds: 300, statementTimeoutSeconds: 3600 };
  const session = await openSession({ ...parseHiveUrl(url), user: SANDBOX_USER, ...timeouts });
  return work(session).finally(() => session.close());
}
