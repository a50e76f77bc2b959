import { execFileSync, spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";

export type Files = Record<string, string>;
/** With `change`, the files are committed, the change is made on a branch, and the command is `check`. */
export type Input = { files: Files; change?: Files; args?: string[] };
export type Usage = { seconds: number; cpuSeconds: number; megabytes: number };
export type Run = Usage & { status: number | null; output: string };

const REPORT_USAGE =
  "data:text/javascript,process.on('exit',()=>console.error(JSON.stringify(process.resourceUsage())))";
const TIMEOUT_MS = 60_000;

function write(root: string, files: Files): void {
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), text);
  }
}

function commitChange(root: string, change: Files): void {
  const settings = ["user.name=bench", "user.email=bench@example.com", "gc.auto=0"].flatMap((pair) => ["-c", pair]);
  const git = (...args: string[]) => execFileSync("git", [...settings, ...args], { cwd: root, stdio: "ignore" });
  git("init", "--initial-branch=main");
  git("add", "--all");
  git("commit", "--message=Base");
  git("switch", "--create", "change");
  write(root, change);
  git("commit", "--all", "--message=Change");
}

function runOnce(cli: string, cwd: string, args: string[]): Run {
  const started = performance.now();
  // With no cluster in its environment, `check` ends once it has selected and read its jobs.
  const env = { PATH: process.env.PATH };
  const options = {
    cwd,
    env,
    encoding: "utf8",
    maxBuffer: 2 ** 30,
    timeout: TIMEOUT_MS,
    killSignal: "SIGKILL",
  } as const;
  const { status, stdout, stderr } = spawnSync(process.execPath, ["--import", REPORT_USAGE, cli, ...args], options);
  const usage = /^\{"userCPUTime".*/m.exec(stderr)?.[0] ?? "{}";
  const { userCPUTime = Infinity, systemCPUTime = 0, maxRSS = Infinity } = JSON.parse(usage);
  return {
    status,
    output: stdout + stderr,
    seconds: (performance.now() - started) / 1000,
    cpuSeconds: (userCPUTime + systemCPUTime) / 1e6,
    megabytes: (maxRSS * 1024) / 1e6,
  };
}

/** The run of median time. */
export function measure(cli: string, { files, change, args = [] }: Input, rounds = 1): Run {
  const root = mkdtempSync(join(tmpdir(), "writegate-bench-"));
  try {
    write(root, files);
    if (change) commitChange(root, change);
    const runs = Array.from({ length: rounds }, () => runOnce(cli, root, [change ? "check" : "plan", ...args]));
    return runs.sort((a, b) => a.seconds - b.seconds)[rounds >> 1] as Run;
  } finally {
    rmSync(root, { recursive: true });
  }
}
