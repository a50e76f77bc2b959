import { once } from "node:events";
import { existsSync, readFileSync, rmSync } from "node:fs";
import { connect } from "node:net";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { z } from "zod";
import type { Progress } from "../words.js";
import { dataFolder, exclusively, type SandboxKind, shippedFile } from "./folders.js";
import { hive4, install } from "./install.js";
import { requireJdk } from "./java.js";
import { type Launch, OPENED_MODULES, startJvm } from "./jvm.js";
import { sparkLaunch } from "./spark.js";

export type RunningSandbox = { engine: SandboxKind; pid: number; url: string; webhdfs?: string };

const State = z.object({ pid: z.number(), hivePort: z.number(), webhdfsPort: z.number().optional() });
const STOP_SECONDS = 20;

const stateFile = (engine: SandboxKind): string => join(dataFolder(engine), "running.json");

export async function findSandbox(engine: SandboxKind = "hive"): Promise<RunningSandbox | undefined> {
  if (!existsSync(stateFile(engine))) return undefined;
  const state = State.parse(JSON.parse(readFileSync(stateFile(engine), "utf8")));
  // The state file survives a crash or reboot, and its process id may be reused, so the port is checked too.
  return isAlive(state.pid) && (await isListening(state.hivePort)) ? toSandbox(engine, state) : undefined;
}

/** Starts the sandbox unless it is running already, in which case `started` is false. */
export function startSandbox(engine: SandboxKind, progress: Progress): Promise<RunningSandbox & { started: boolean }> {
  return exclusively(dataFolder(engine), async () => {
    const running = await findSandbox(engine);
    return running ? { ...running, started: false } : { ...(await launch(engine, progress)), started: true };
  });
}

/** Stops the sandbox, and keeps its tables. Returns false if it was not running. */
export function stopSandbox(engine: SandboxKind = "hive"): Promise<boolean> {
  return exclusively(dataFolder(engine), async () => {
    const running = await findSandbox(engine);
    // The sandbox's JVM watches this file, and shuts down when it is deleted.
    rmSync(stateFile(engine), { force: true });
    if (!running) return false;
    const deadline = Date.now() + STOP_SECONDS * 1000;
    while (isAlive(running.pid) && Date.now() < deadline) await sleep(100);
    if (isAlive(running.pid)) process.kill(running.pid, "SIGKILL");
    return true;
  });
}

async function launch(engine: SandboxKind, progress: Progress): Promise<RunningSandbox> {
  requireJdk();
  const plan = await (engine === "spark" ? sparkLaunch : hiveLaunch)(dataFolder(engine), progress);
  progress("Starting the sandbox");
  return toSandbox(engine, State.parse(await startJvm(plan)));
}

async function hiveLaunch(home: string, progress: Progress): Promise<Launch> {
  const { classPath, metastoreSchema } = await install(hive4(), progress);
  const args = [...OPENED_MODULES, "Sandbox", home, shippedFile("hive4/settings.properties"), metastoreSchema];
  return { home, classPath, args };
}

function toSandbox(engine: SandboxKind, { pid, hivePort, webhdfsPort }: z.infer<typeof State>): RunningSandbox {
  const webhdfs = webhdfsPort ? `http://127.0.0.1:${webhdfsPort}` : undefined;
  return { engine, pid, url: `jdbc:hive2://127.0.0.1:${hivePort}/default`, webhdfs };
}

export function isAlive(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}

async function isListening(port: number): Promise<boolean> {
  const socket = connect(port, "127.0.0.1");
  try {
    await once(socket, "connect");
    return true;
  } catch {
    return false;
  } finally {
    socket.destroy();
  }
}
