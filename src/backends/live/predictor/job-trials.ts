import { CheckError } from "../../../errors.js";
import type { Candidate, FixSubject } from "../../../fixes/subject.js";
import type { TrialOutcome } from "../../../model/measurement.js";
import { statementsOf } from "../../../model/script.js";
import type { JobToRun, Variant } from "../../../model/variant.js";
import { outcomeOf } from "../../outcome.js";
import type { FixedOutputs, JobPredictor, PredictorOptions } from "../../predictor.js";
import type { Cluster } from "../connection/cluster.js";
import type { Session } from "../dialect.js";
import type { Backend } from "../method/backend.js";
import { cleanUp } from "../scratch/clean-up.js";
import { measureVariant, type Tried } from "./approach.js";
import { besideProduction } from "./beside-production.js";
import { type Checksum, checksumOf, isSame, READS_THE_CLOCK } from "./checksum.js";
import { mainPath, worstOfPaths } from "./paths.js";
import type { Programs } from "./programs.js";

/** What a job's trials need of the check that they are part of. */
export type SharedByJobs = PredictorOptions & {
  cluster: Cluster;
  programs: Programs;
  /** Connects, the first time. */
  backend(): Promise<Backend>;
  /** Set once a statement has been cut off. It may still be running, and write after its twin has gone. */
  wasCutOff?: boolean;
};

/** The trials of one job: its head, its base, and any fixes. They share one time limit, and their twins go together. */
export class JobTrials implements JobPredictor {
  private head?: Tried;
  private headChecksums?: Checksum[];
  private backend?: Backend;

  constructor(
    private readonly job: JobToRun,
    private readonly shared: SharedByJobs,
  ) {
    shared.cluster.deadline.startJob(shared.cluster.settings.jobTimeoutSeconds);
  }

  async predictHead(): Promise<TrialOutcome> {
    this.head = await this.trial(this.job.head);
    this.shared.wasCutOff ||= this.head.outcome.status === "failed";
    return this.head.outcome;
  }

  async predictBase(base: Variant): Promise<TrialOutcome> {
    const { outcome } = await this.trial(base);
    this.shared.wasCutOff ||= outcome.status === "failed";
    if (this.head?.outcome.status === "measured")
      this.head.outcome.notes.push(...(await this.besideProduction(outcome)));
    return outcome;
  }

  proposeFixes(subject: FixSubject): Candidate[] {
    return this.backend?.proposeFixes(subject) ?? [];
  }

  async predictFix(variant: Variant): Promise<FixedOutputs | undefined> {
    const fixed = await this.trial(variant, this.head);
    const { outcome } = fixed;
    return outcome.status === "measured"
      ? { outputs: outcome.outputs, hasSameRows: () => this.hasRowsOfHead(fixed, variant) }
      : undefined;
  }

  async close(): Promise<void> {
    const { cluster, progress } = this.shared;
    cluster.deadline.endJob();
    await cleanUp(cluster, [...cluster.scratch.pending], progress);
  }

  /** `like` is an earlier trial, whose sample this one has to use. */
  private async trial(variant: Variant, like?: Tried): Promise<Tried> {
    const { job, shared } = this;
    try {
      const program = await shared.programs.of(job.path, variant);
      const upstream = variant === job.base ? [] : await shared.programs.upstreamOf(program, variant);
      this.backend = await shared.backend();
      const context = { ...shared, backend: this.backend };
      const tried = await worstOfPaths(program, (path) =>
        measureVariant([...upstream.map(mainPath), path], variant, job.sample, context, like?.approach),
      );
      if (tried.outcome.status === "measured") tried.outcome.notes.unshift(...program.notes);
      return tried;
    } catch (error) {
      return { outcome: outcomeOf(error) };
    }
  }

  private async besideProduction(base: TrialOutcome): Promise<string[]> {
    if (base.status !== "measured" || base.method !== "sample") return [];
    const { cluster } = this.shared;
    const notes: string[] = [];
    const compare = async (session: Session): Promise<void> => {
      for (const output of base.outputs)
        notes.push(...[(await besideProduction(cluster, session, output)) ?? []].flat());
    };
    // The verdict does not rest on this, and the account may have no right to list the target.
    await cluster.sessions.inScratch(compare).catch((error: unknown) => {
      if (!(error instanceof CheckError)) throw error;
    });
    return notes;
  }

  private async hasRowsOfHead(fixed: Tried, variant: Variant): Promise<boolean> {
    const { head, shared } = this;
    if (head?.outcome.status !== "measured") return false;
    const { outputs } = head.outcome;
    const checksums = ({ twins }: Tried): Promise<Checksum[]> =>
      shared.cluster.sessions.inScratch(async (session) => {
        const found: Checksum[] = [];
        for (const twin of outputs.flatMap(({ table }) => twins?.get(table) ?? []))
          found.push(await checksumOf(session, twin));
        return found;
      });
    try {
      this.headChecksums ??= await checksums(head);
      const found = await checksums(fixed);
      const readsTheClock = statementsOf([variant.script]).some(({ text }) => READS_THE_CLOCK.test(text));
      return (
        found.length === outputs.length &&
        this.headChecksums.every((checksum, index) => isSame(checksum, found[index] as Checksum, readsTheClock))
      );
    } catch (error) {
      if (error instanceof CheckError) return false;
      throw error;
    }
  }
}
