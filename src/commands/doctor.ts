import { onCluster } from "../backends/connect.js";
import { type Connection, clusterSettings, withoutSecrets } from "../config/connection.js";
import { type Examination, examine } from "../doctor/steps.js";
import { CheckError } from "../errors.js";
import { openRepo, sandboxSetupFiles } from "../jobs/repository.js";
import { logLine } from "../report/safe-text.js";
import type { Terminal } from "./process.js";

export type DoctorOptions = {
  cwd: string;
  config?: string;
  connection: Connection;
  format: string;
  signal: AbortSignal;
};

export async function runDoctor(options: DoctorOptions, { print, progress }: Terminal): Promise<number> {
  const examined = await examineCluster(options, progress).catch((error: unknown): Examination[] => {
    if (!(error instanceof CheckError)) throw error;
    return [{ step: "connecting", status: "fail", detail: error.message }];
  });
  const steps = examined.map((step) => ({ ...step, detail: withoutSecrets(step.detail, options.connection) }));
  const lines = steps.map(({ step, status, detail }) => logLine(`${status.padEnd(8)} ${step.padEnd(17)} ${detail}`));
  print(options.format === "json" ? JSON.stringify({ schemaVersion: 1, steps }, null, 2) : lines.join("\n"));
  return steps.some(({ status }) => status === "fail") ? 2 : 0;
}

async function examineCluster(
  { cwd, config, connection, signal }: DoctorOptions,
  progress: Terminal["progress"],
): Promise<Examination[]> {
  const repo = openRepo(cwd, config);
  const { hive, allow } = repo.head.config;
  const access = clusterSettings(hive, connection, () => sandboxSetupFiles(repo));
  const warn = (message: string): void => progress(withoutSecrets(message, connection));
  return onCluster(access, { allow, progress, signal }, (cluster) => examine(cluster, warn));
}
