import { existsSync, mkdirSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { SandboxEngine } from "../cluster/url.js";
import { dataFolder } from "./folders.js";
import { isAlive, type RunningSandbox, startSandbox, stopSandbox } from "./server.js";
import { applySetup } from "./setup.js";

const borrowers = (engine: SandboxEngine): string => join(dataFolder(engine), "borrowers");
/** Present while the sandbox runs only because a command needed it. */
const onLoan = (engine: SandboxEngine): string => join(dataFolder(engine), "on-loan");

/** Starts the sandbox if need be. Unless somebody asked for it to stay up, the last command to release it stops it. */
export async function borrowSandbox(
  engine: SandboxEngine,
  setup: string[],
  progress: (message: string) => void,
): Promise<RunningSandbox & { release: () => Promise<void> }> {
  const self = join(borrowers(engine), String(process.pid));
  const release = async (): Promise<void> => {
    rmSync(self, { force: true });
    if (!existsSync(onLoan(engine)) || readdirSync(borrowers(engine)).map(Number).some(isAlive)) return;
    rmSync(onLoan(engine), { force: true });
    await stopSandbox(engine);
  };
  mkdirSync(borrowers(engine), { recursive: true });
  writeFileSync(self, "");
  try {
    const sandbox = await startSandbox(engine, progress);
    if (sandbox.started) writeFileSync(onLoan(engine), "");
    await applySetup(sandbox, setup, progress);
    return { ...sandbox, release };
  } catch (error) {
    await release();
    throw error;
  }
}

/** Starts the sandbox, to run until it is told to stop. */
export async function keepSandbox(
  engine: SandboxEngine,
  setup: string[],
  progress: (message: string) => void,
): Promise<RunningSandbox> {
  const sandbox = await startSandbox(engine, progress);
  rmSync(onLoan(engine), { force: true });
  await applySetup(sandbox, setup, progress);
  return sandbox;
}
