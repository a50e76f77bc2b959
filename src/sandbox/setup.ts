import { createHash } from "node:crypto";
import { existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { type SqlSession, StatementError } from "../cluster/session.js";
import { CheckError } from "../errors.js";
import { decodeText } from "../sql/decode.js";
import { splitStatements } from "../sql/split.js";
import { dataFolder } from "./folders.js";
import { exclusively } from "./lock.js";
import type { RunningSandbox } from "./server.js";
import { inSandboxSession } from "./session.js";

const CREATES =
  /^create\s+(?:(?:external|transactional|managed)\s+)*(table|view)\s+(?:if\s+not\s+exists\s+)?([\w`.]+)/i;

/** Runs the setup files, unless the sandbox's tables were made by these very ones. */
export async function applySetup(
  sandbox: RunningSandbox,
  paths: string[],
  progress: (message: string) => void,
): Promise<void> {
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
      // What an earlier version of the files created would be in the way, or would get its rows twice.
      const [, kind, name] = CREATES.exec(text) ?? [];
      if (kind && name && !cleared.has(name)) await dropWithFiles(session, kind, name);
      if (name) cleared.add(name);
      await session.run(text.replace(/^create\s+(?:database|schema)\s+(?!if\s)/i, "CREATE DATABASE IF NOT EXISTS "));
    } catch (error) {
      if (!(error instanceof StatementError)) throw error;
      throw new CheckError(
        "config",
        `The sandbox's setup failed at ${path}, line ${line}: ${error.message} Correct that file.`,
      );
    }
  }
}

async function dropWithFiles(session: SqlSession, kind: string, name: string): Promise<void> {
  // This fails if there is no such table.
  await session.run(`ALTER TABLE ${name} SET TBLPROPERTIES ('external.table.purge'='true')`).catch(() => {});
  await session.run(`DROP ${kind} IF EXISTS ${name}${name.split(".").length > 2 ? " PURGE" : ""}`);
}
