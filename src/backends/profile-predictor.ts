// The predictor that needs no cluster: it runs each variant in an embedded Hive, on rows made up from a profile.
import type { DataFile } from "../model/files.js";
import type { Allowances } from "../model/statement.js";
import type { JobToRun } from "../model/variant.js";
import type { Profile } from "../profile/format.js";
import { quoted } from "../words.js";
import { ProfileBackend } from "./hive/profile/backend.js";
import { ProfileTrials } from "./hive/profile/predictor.js";
import type { ProfileInUse } from "./hive/profile/reasons.js";
import { NotRecorded } from "./hive/profile/recorded.js";
import { type Records, Replica } from "./hive/profile/replica.js";
import { recordedSettings } from "./hive/profile/take/discretion.js";
import { JobTrials, type SharedByJobs } from "./live/predictor/job-trials.js";
import { KeptResults } from "./live/predictor/kept-results.js";
import { Programs } from "./live/predictor/programs.js";
import type { Predictor, PredictorOptions } from "./predictor.js";

export { takeProfile } from "./hive/profile/take/take.js";

export async function openProfilePredictor(
  jobs: JobToRun[],
  source: ProfileInUse,
  options: PredictorOptions & { allow: Allowances; jobTimeoutSeconds: number },
): Promise<Predictor> {
  const replica = await Replica.open(recordsOf(source.profile), options);
  const { cluster } = replica;
  const backend = new ProfileBackend(replica, source.profile);
  const shared: SharedByJobs = {
    ...options,
    method: "sample",
    cluster,
    programs: new Programs(cluster, jobs),
    results: new KeptResults(cluster, ""),
    backend: () => cluster.sessions.inScratch(async () => backend),
  };
  return {
    runId: cluster.scratch.runId,
    start(job) {
      cluster.deadline.startJob(options.jobTimeoutSeconds);
      // Nothing is scanned, so the limit on that does not apply.
      const sample = { ...job.sample, maxScanBytes: Infinity };
      return new ProfileTrials(job, new JobTrials({ ...job, sample }, shared), source);
    },
    async close() {
      await replica.close();
      return true;
    },
  };
}

function recordsOf({ takenOn, settings, tables }: Profile): Records {
  return {
    today: takenOn,
    settings: recordedSettings(settings),
    async table(name) {
      const table = Object.hasOwn(tables, name) ? tables[name] : undefined;
      return table && { ...table, partitions: table.partitions.map(([values]) => values) };
    },
    async filesOf(name, partition): Promise<DataFile[]> {
      const { partitions = [], contents } = tables[name] ?? {};
      if (!contents) return [];
      const [, files, bytes = 0] = partitions[partition] ?? [];
      if (files === undefined)
        throw new NotRecorded(`The job reads more partitions of ${quoted(name)} than the profile has`);
      // Each partition's files are taken to differ in size as those of the typical one do.
      const { fileSizes, extension = "" } = contents;
      const shares = Array.from(
        { length: files },
        (_, at) => fileSizes[Math.floor((at * fileSizes.length) / files)] ?? 1,
      );
      const all = shares.reduce((sum, share) => sum + share, 0) || 1;
      return shares.map((share, at) => ({
        path: `${at}${extension}`,
        bytes: Math.round((bytes * share) / all),
        modified: 0,
      }));
    },
  };
}
