import { execFileSync } from "node:child_process";
import { readdirSync, rmSync } from "node:fs";
import { join } from "node:path";

export default function stopSandboxes() {
  if (process.env.WRITEGATE_TEST_SANDBOX) return;
  const root = process.env.WRITEGATE_TEST_SANDBOXES;
  for (const worker of readdirSync(root)) {
    const env = { ...process.env, WRITEGATE_SANDBOX_DIR: join(root, worker) };
    for (const engine of ["hive", "spark", "profile"])
      execFileSync(process.execPath, ["dist/cli.js", "sandbox", "stop", "--engine", engine], { env });
  }
  rmSync(root, { recursive: true, force: true });
}
