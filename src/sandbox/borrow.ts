import { existsSync, mkdirSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Progress } from "../words.js";
import { dataFolder, type SandboxKind } from "./folders.js";
import { isAlive, type RunningSandbox, startSandbox, stopSandbox } from "./server.js";
import { applySetup } from "./setup.js";

const borrowers = (engine: SandboxKind): string => join(dataFolder(engine), "borrowers");
/** A marker file that exists while the sandbox runs only because a command needed it, and not by `sandbox start`. */
const autoStopFile = (engine: SandboxKind): string => join(dataFolder(engine), "on-loan");

/** Starts the sandbox if needed. The last command to release it stops it, unless `sandbox start` was run. */
export async function borrowSandbox(
  engine: SandboxKind,
  setup: string[],
  progress: Progress,
): Promise<RunningSandbox & { release: () => Promise<void> }> {
  const self = join(borrowers(engine), String(process.pid));
  const release = async (): Promise<void> => {
    rmSync(self, { force: true });
    if (!existsSync(autoStopFile(engine)) || readdirSync(borrowers(engine)).map(Number).some(isAlive)) return;
    rmSync(autoStopFile(engine), { force: true });
    await stopSandbox(engine);
  };
  mkdirSync(borrowers(engine), { recursive: true });
  writeFileSync(self, "");
  try {
    const sandbox = await startSandbox(engine, progress);
    if (sandbox.started) writeFileSync(autoStopFile(engine), "");
    await applySetup(sandbox, setup, progress);
    return { ...sandbox, release };
  } catch (error) {
    await release();
    throw error;
  }
}

/** Starts the sandbox, to run until it is told to stop. */
export async function keepSandbox(engine: SandboxKind, setup: string[], progress: Progress): Promise<RunningSandbox> {
  const sandbox = await startSandbox(engine, progress);
  rmSync(autoStopFile(engine), { force: true });
  await applySetup(sandbox, setup, progress);
  return sandbox;
}
