import { existsSync, readFileSync } from "node:fs";
import { type Cell, StatementError } from "../cluster/session.js";
import { sandboxEngineOf } from "../cluster/url.js";
import { serversOf } from "../config/servers.js";
import { CheckError } from "../errors.js";
import { openRepo, sandboxSetupFiles } from "../jobs/repository.js";
import { borrowSandbox, keepSandbox } from "../sandbox/borrow.js";
import type { SandboxKind } from "../sandbox/folders.js";
import { findSandbox, type RunningSandbox, stopSandbox } from "../sandbox/server.js";
import { inSandboxSession } from "../sandbox/setup.js";
import { decodeText } from "../sql/decode.js";
import { splitStatements } from "../sql/split.js";
import type { Terminal } from "./process.js";

type SandboxOptions = {
  action: "start" | "stop" | "status" | "sql";
  engine?: SandboxKind;
  execute?: string;
  file?: string;
  cwd: string;
  config?: string;
  /** The Hive URL from the environment, if one is set there. */
  url?: string;
};

export async function runSandbox(options: SandboxOptions, { print, progress }: Terminal): Promise<number> {
  const { engine, setup } = chosenBy(options);
  switch (options.action) {
    case "start":
      print(addresses(await keepSandbox(engine, setup, progress)));
      return 0;
    case "stop":
      print((await stopSandbox(engine)) ? "The sandbox has stopped." : "The sandbox is not running.");
      return 0;
    case "status": {
      const sandbox = await findSandbox(engine);
      print(sandbox ? addresses(sandbox) : "The sandbox is not running.");
      return sandbox ? 0 : 1;
    }
    case "sql": {
      const script = scriptOf(options);
      const sandbox = await borrowSandbox(engine, setup, progress);
      await runScript(sandbox, script, print).finally(sandbox.release);
      return 0;
    }
  }
}

/** Chooses the engine. The config's setup files apply only if one of the config's URLs names that engine. */
function chosenBy({ action, engine, cwd, config, url }: SandboxOptions): { engine: SandboxKind; setup: string[] } {
  if (engine === "profile") return { engine, setup: [] };
  const needsSetup = action === "start" || action === "sql";
  try {
    const repo = openRepo(cwd, config);
    const urls = [url, ...serversOf(repo.head.config, {}).map((server) => server.url)];
    const named = urls.flatMap((one) => sandboxEngineOf(one) ?? []);
    const chosen = engine ?? named[0] ?? "hive";
    const isNamed = repo.head.config.connections ? named.includes(chosen) : chosen === (named[0] ?? "hive");
    return { engine: chosen, setup: needsSetup && isNamed ? sandboxSetupFiles(repo, chosen) : [] };
  } catch (error) {
    // A wrong config must not keep anyone from stopping the sandbox.
    if (needsSetup || !(error instanceof CheckError)) throw error;
    return { engine: engine ?? "hive", setup: [] };
  }
}

const addresses = ({ engine, pid, url, webhdfs }: RunningSandbox): string =>
  `The sandbox is running as process ${pid}.\n${engine === "spark" ? `Spark: ${url}` : `Hive: ${url}\nWebHDFS: ${webhdfs}`}`;

function scriptOf({ execute, file }: SandboxOptions): string {
  if (execute !== undefined) return execute;
  if (!file) throw new CheckError("config", "Give `sandbox sql` its statements with -e, or a file of them with -f.");
  if (!existsSync(file)) throw new CheckError("config", `There is no file ${file}. Check the path after -f.`);
  return decodeText({ path: file, bytes: readFileSync(file) });
}

function runScript(sandbox: RunningSandbox, script: string, print: Terminal["print"]): Promise<void> {
  return inSandboxSession(sandbox, async (session) => {
    for (const { text, line } of splitStatements(script)) {
      const { rows } = await session.run(text).catch((error: unknown) => {
        throw error instanceof StatementError ? new CheckError("engine", `Line ${line}: ${error.message}`) : error;
      });
      if (rows.length > 0) print(rows.map((row) => row.map(field).join("\t")).join("\n"));
    }
  });
}

const field = (cell: Cell): string => cell?.replaceAll("\t", "\\t").replaceAll("\n", "\\n") ?? "NULL";
