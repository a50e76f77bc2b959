import { CheckError, ignoring } from "../../../errors.js";
import type { Candidate, FixSubject } from "../../../fixes/subject.js";
import type { TrialOutcome } from "../../../model/measurement.js";
import type { Parallelism } from "../../../model/parallelism.js";
import { type Program, settingsOf, statementsOf } from "../../../model/script.js";
import type { Holdings } from "../../../model/table.js";
import type { JobToRun, Variant } from "../../../model/variant.js";
import { type FixedOutputs, type JobPredictor, outcomeOf, type PredictorOptions } from "../../predictor.js";
import type { Cluster } from "../connection/cluster.js";
import type { Backend } from "../method/backend.js";
import { cleanUp } from "../scratch/clean-up.js";
import { DIRECTORY_FORMAT } from "../statements/write.js";
import { type Checksum, checksumOf, isSame, READS_THE_CLOCK } from "./checksum.js";
import type { KeptResults } from "./kept-results.js";
import { KeptTrials } from "./kept-trials.js";
import { type FinishedTrial, measureVariant } from "./measure-variant.js";
import { mainPath, worstOfPaths } from "./paths.js";
import { compareWithProduction, holdingsOf, noteOnProduction, standingFiles } from "./production-files.js";
import type { Programs } from "./programs.js";

/** The state that the trials of all the jobs in one check share. */
export type SharedByJobs = PredictorOptions & {
  cluster: Cluster;
  programs: Programs;
  results: KeptResults;
  /** Gives the engine's backend. The first call connects, to find out which engine it is. */
  backend(): Promise<Backend>;
  /** Set once a trial has failed. Its statement may still be running, and may write files after its twin is dropped. */
  wasCutOff?: boolean;
};

/** How Hive and Spark refuse an INSERT whose query has fewer columns than its table has by now. */
const OTHER_COLUMNS = /column number\/types are different|not enough data columns|same number of columns/;

type TrialOptions = {
  /** An earlier trial. This one is run in the same way, on the same sample. */
  like?: FinishedTrial;
  parallelism?: Parallelism;
  /** Set if a kept measurement will not do, because the rows are needed. */
  needsTwins?: boolean;
};

/** Runs one job's head, base and fixes. They share one time limit, and `close` drops all their twins. */
export class JobTrials implements JobPredictor {
  private head?: FinishedTrial;
  private headChecksums?: Checksum[];
  private backend?: Backend;
  private parallelism?: Parallelism;
  /** The base's trials by the slots that they imitated, since finding the parallelism may have run one already. */
  private readonly baseTrials = new Map<string, FinishedTrial>();
  private readonly kept: KeptTrials;

  constructor(
    private readonly job: JobToRun,
    private readonly shared: SharedByJobs,
  ) {
    this.kept = new KeptTrials(shared.results, job.sample);
  }

  async predictHead(): Promise<TrialOutcome> {
    this.head = await this.measure(this.job.head);
    this.shared.wasCutOff ||= this.head.outcome.status === "failed";
    return this.head.outcome;
  }

  async predictBase(base: Variant): Promise<TrialOutcome> {
    const found = this.parallelism;
    const outcome = await this.measureBase(base, found?.baseSlots ? { ...found, slots: found.baseSlots } : found);
    const head = this.head?.outcome;
    if (head?.status !== "measured") return outcome;
    head.notes.push(...(await this.productionNotes(outcome)));
    if (outcome.status !== "invalid" || !OTHER_COLUMNS.test(outcome.problem.reason)) return outcome;
    return { ...outcome, standing: await ignoring(CheckError, standingFiles(this.shared.cluster, head.outputs)) };
  }

  proposeFixes(subject: FixSubject): Candidate[] {
    return this.backend?.proposeFixes(subject) ?? [];
  }

  async predictFix(variant: Variant): Promise<FixedOutputs | undefined> {
    const { head } = this;
    const fixed = await this.measure(variant, { like: head });
    if (!head || fixed.outcome.status !== "measured") return undefined;
    const compare = () => this.hasRowsOfHead(fixed, variant);
    const hasSameRows = async () =>
      (await ignoring(CheckError, this.kept.haveSameRows([head, fixed], compare))) ?? false;
    return { outputs: fixed.outcome.outputs, unknowns: fixed.outcome.unknowns, hasSameRows };
  }

  withHead(head: Variant): JobTrials {
    const trials = new JobTrials({ ...this.job, head }, this.shared);
    trials.parallelism = this.parallelism;
    return trials;
  }

  holdingsOf(table: string): Promise<Holdings | undefined> {
    return ignoring(CheckError, holdingsOf(this.shared.cluster, table));
  }

  async close(): Promise<void> {
    const { cluster, progress } = this.shared;
    cluster.deadline.endJob();
    await cleanUp(cluster, [...cluster.scratch.pending], progress);
  }

  private async measureBase(base: Variant, parallelism?: Parallelism): Promise<TrialOutcome> {
    const key = `${parallelism?.fewestSlots}-${parallelism?.slots}`;
    const trial = this.baseTrials.get(key) ?? (await this.measure(base, { parallelism }));
    this.baseTrials.set(key, trial);
    this.shared.wasCutOff ||= trial.outcome.status === "failed";
    return trial.outcome;
  }

  private async findParallelism(backend: Backend, head: Program): Promise<Parallelism> {
    const { cluster, programs } = this.shared;
    const { path, base: variant, sample } = this.job;
    const program = variant && (await ignoring(CheckError, programs.of(path, variant)));
    const versions = [head, program ?? []].flat().map(settingsOf);
    const { server } = cluster;
    return backend.parallelismOf({
      stated: { slots: sample.slots, versions, server: server.knownSettings ?? {}, queues: server },
      base: variant && program && { program, variant },
      measureBase: (parallelism) => this.measureBase(variant as Variant, parallelism),
    });
  }

  private async measure(
    variant: Variant,
    { like, parallelism, needsTwins }: TrialOptions = {},
  ): Promise<FinishedTrial> {
    const { job, shared } = this;
    try {
      const program = await shared.programs.of(job.path, variant);
      const upstream = variant === job.base ? [] : await shared.programs.prerequisitesOf(program, variant);
      this.backend = await shared.backend();
      if (!parallelism) this.parallelism ??= await this.findParallelism(this.backend, program);
      const context = {
        ...shared,
        backend: this.backend,
        parallelism: parallelism ?? (this.parallelism as Parallelism),
      };
      const approach = like?.approach;
      const run = (): Promise<FinishedTrial> =>
        worstOfPaths(program, (path) =>
          measureVariant([...upstream.map(mainPath), path], variant, job.sample, context, approach),
        );
      const request = { programs: [...upstream, program], variant, approach };
      const trial = await (needsTwins ? run() : this.kept.orElse(request, context, run));
      if (trial.outcome.status === "measured") trial.outcome.notes.unshift(...program.notes);
      return trial;
    } catch (error) {
      return { outcome: outcomeOf(error) };
    }
  }

  private async productionNotes(base: TrialOutcome): Promise<string[]> {
    if (base.status !== "measured" || base.method !== "sample") return [];
    const notes: string[] = [];
    // A table that is appended to holds the files of several runs, and cannot be compared.
    for (const output of base.outputs.filter(({ appends }) => !appends)) {
      // Errors are ignored: these notes do not affect the verdict, and the account may not be allowed to list the table.
      const comparison = await ignoring(CheckError, compareWithProduction(this.shared.cluster, output));
      if (comparison) notes.push(noteOnProduction(output.table, comparison));
    }
    return notes;
  }

  private async hasRowsOfHead(fixed: FinishedTrial, variant: Variant): Promise<boolean> {
    const { head, shared } = this;
    if (head?.outcome.status !== "measured") return false;
    const { outputs } = head.outcome;
    const statements = statementsOf([this.job.head.script]);
    const readsTheClock = statements.some(({ text }) => READS_THE_CLOCK.test(text));
    const textDirectories = statements.some(({ text }) => text.match(DIRECTORY_FORMAT));
    const approach = head.approach && { ...head.approach, attempt: { ...head.approach.attempt, textDirectories } };
    const checksums = async (trial: FinishedTrial, of: Variant): Promise<Checksum[]> => {
      const { twins } =
        trial.twins && !textDirectories
          ? trial
          : await this.measure(of, { like: { ...head, approach }, needsTwins: true });
      return shared.cluster.sessions.inScratch(async (session) => {
        const found: Checksum[] = [];
        for (const twin of outputs.flatMap(({ table }) => twins?.get(table) ?? []))
          found.push(await checksumOf(session, twin, readsTheClock));
        return found;
      });
    };
    this.headChecksums ??= await checksums(head, this.job.head);
    const found = await checksums(fixed, variant);
    if (found.length !== outputs.length || this.headChecksums.length !== outputs.length) return false;
    return this.headChecksums.every((checksum, index) => isSame(checksum, found[index] as Checksum, readsTheClock));
  }
}
