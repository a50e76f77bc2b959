import type { JobToRun, Variant } from "../changes/selection.js";
import type { Session } from "../cluster/session.js";
import { CheckError } from "../errors.js";
import { cleanUp } from "../scratch/clean-up.js";
import type { Measurement, TrialOutcome } from "../writes/measurement.js";
import { type Digest, digestOf, isSame, READS_THE_CLOCK } from "./digest.js";
import type { Rerun } from "./options.js";
import { type ChosenPartition, choosePartition } from "./partition-of.js";
import { mainPath, worstOfPaths } from "./paths.js";
import { partitionsWanted, programOf } from "./prepare.js";
import { besideProduction } from "./standing.js";
import type { Program } from "./trial.js";
import { upstreamOf } from "./upstream.js";
import { type Bench, measureVariant, outcomeOf, type Tried } from "./variant.js";
import { Workspace } from "./workspace.js";

/** The trials of one check: for each job its head, its base, and any fixes. */
export class Run {
  private readonly partitions = new Map<string, ChosenPartition>();

  constructor(
    private readonly jobs: JobToRun[],
    private readonly bench: Bench,
  ) {}

  /** Whatever happens, the job's twins are gone afterwards. */
  async measure(job: JobToRun): Promise<Measurement> {
    const { site, progress } = this.bench;
    try {
      return await site.inTime(() => this.trials(job));
    } finally {
      await cleanUp(site, [...site.scratch.pending], progress);
    }
  }

  private async trials(job: JobToRun): Promise<Measurement> {
    const { progress, review } = this.bench;
    const started = performance.now();
    progress(`Running ${job.path}`);
    const head = await this.trial(job, job.head);
    const isComparable = job.base && head.outcome.status === "measured" && head.outcome.outputs.length > 0;
    if (isComparable) progress(`Running the base's version of ${job.path}`);
    const base = isComparable && job.base ? await this.trial(job, job.base) : undefined;
    if (head.outcome.status === "measured" && base) head.outcome.notes.push(...(await this.standing(base.outcome)));
    const seconds = (): number => Math.round((performance.now() - started) / 100) / 10;
    const outcomes = { head: head.outcome, base: base?.outcome };
    await review?.(job, { ...outcomes, seconds: seconds() }, this.rerunner(job, head));
    return { ...outcomes, seconds: seconds() };
  }

  private async standing(base: TrialOutcome): Promise<string[]> {
    if (base.status !== "measured" || base.method !== "sample") return [];
    const { site } = this.bench;
    const notes: string[] = [];
    const compare = async (hive: Session): Promise<void> => {
      for (const output of base.outputs) notes.push(...[(await besideProduction(site, hive, output)) ?? []].flat());
    };
    // The verdict does not rest on this, and the account may have no right to list the target.
    await site.inSession(compare).catch((error: unknown) => {
      if (!(error instanceof CheckError)) throw error;
    });
    return notes;
  }

  private rerunner(job: JobToRun, head: Tried): Rerun {
    let expected: Digest[] | undefined;
    const outputs = head.outcome.status === "measured" ? head.outcome.outputs : [];
    const digests = ({ twins }: Tried): Promise<Digest[]> =>
      this.bench.site.inSession(async (hive) => {
        const found: Digest[] = [];
        for (const twin of outputs.flatMap(({ table }) => twins?.get(table) ?? []))
          found.push(await digestOf(hive, twin));
        return found;
      });
    return async (variant) => {
      this.bench.progress(`Trying a fix for ${job.path}`);
      const fixed = await this.trial(job, variant, head);
      const hasSameRows = async (): Promise<boolean> => {
        try {
          expected ??= await digests(head);
          const found = await digests(fixed);
          const { sessions } = await this.program(job.path, variant);
          const readsTheClock = sessions.flat().some(({ text }) => READS_THE_CLOCK.test(text));
          return (
            found.length === outputs.length &&
            expected.every((digest, index) => isSame(digest, found[index] as Digest, readsTheClock))
          );
        } catch (error) {
          if (error instanceof CheckError) return false;
          throw error;
        }
      };
      return fixed.outcome.status === "measured" ? { outputs: fixed.outcome.outputs, hasSameRows } : undefined;
    };
  }

  /** `like` is an earlier trial, whose sample this one has to use. */
  private async trial(job: JobToRun, variant: Variant, like?: Tried): Promise<Tried> {
    try {
      const program = await this.program(job.path, variant);
      const upstream = variant === job.base ? [] : await this.upstream(program, variant);
      const tried = await worstOfPaths(program, (path) =>
        measureVariant([...upstream.map(mainPath), path], variant, job.sample, this.bench, like?.approach),
      );
      const chosen = partitionsWanted(variant).flatMap((path) => this.partitions.get(path)?.note ?? []);
      if (tried.outcome.status === "measured") tried.outcome.notes.unshift(...chosen);
      return tried;
    } catch (error) {
      return { outcome: outcomeOf(error) };
    }
  }

  private async program(path: string, variant: Variant): Promise<Program> {
    const { site } = this.bench;
    for (const wanted of partitionsWanted(variant)) {
      if (!this.partitions.has(wanted))
        this.partitions.set(wanted, await site.inSession((hive) => choosePartition(site, hive, wanted)));
    }
    return programOf(path, variant, (wanted) => this.partitions.get(wanted)?.value);
  }

  private async upstream(program: Program, { schema, allow }: Variant): Promise<Program[]> {
    const { site } = this.bench;
    const others: Program[] = [];
    for (const { path, head } of this.jobs) {
      // One that cannot run is reported as itself.
      if (path !== program.path) others.push(...[await this.program(path, head).catch(() => [])].flat());
    }
    return upstreamOf(program, others, (table) =>
      site.inSession(async (hive) => {
        if (!(await site.describeProduction(hive, table))) return true;
        return schema.has(table) && (await new Workspace(site, schema, allow).table(hive, table)).addsColumns;
      }),
    );
  }
}
