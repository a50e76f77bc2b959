import { DeniedError, type Session, StatementError } from "../cluster/session.js";
import type { Settings } from "../cluster/settings.js";
import { AT_LAUNCH, decidesFiles, parallelismOf } from "../engines/launch.js";
import { grouped } from "../numbers.js";
import type { Of } from "../script/statement.js";
import type { UnappliedSetting } from "../writes/measurement.js";

const FIXED_BY_SPARK = /Cannot modify the value of/;

/** Keeps track of the settings of one job that its sessions could not be given. */
export class JobSettings {
  /** Those that every call of the job is launched with. */
  private readonly launch: Settings;
  /** Launch settings that differ between calls. Nothing tells which call has which. */
  private readonly uneven: UnappliedSetting[];
  private session: Record<string, string> = {};
  private readonly refusals = new Map<string, string>();
  /** What each write ran without. */
  private readonly writes: Settings[] = [];

  constructor(launchSettings: [key: string, value: string][], calls: number) {
    const all = grouped(launchSettings, ([key]) => key).map((pairs) => ({
      key: pairs[0]?.[0] ?? "",
      values: pairs.map(([, value]) => value),
    }));
    const isEven = (values: string[]): boolean =>
      calls === 1 || (values.length === calls && new Set(values).size === 1);
    const even = all.filter(({ values }) => isEven(values));
    this.launch = Object.fromEntries(even.map(({ key, values }) => [key, values.at(-1) ?? ""]));
    this.uneven = all
      .filter((one) => !even.includes(one))
      .map((one) => ({ ...one, decidesFiles: decidesFiles(one.key) }));
  }

  startSession(): void {
    this.session = { ...this.launch };
  }

  /** Sends a job's SET, or notes that it cannot be applied. */
  async set(hive: Session, { key: written, value, text }: Of<"set">): Promise<void> {
    const key = written.replace(/^hiveconf:/, "");
    try {
      if (hive.dialect === "hive" || !AT_LAUNCH.test(key)) return void (await hive.run(text));
    } catch (error) {
      if (error instanceof DeniedError) this.refusals.set(key, error.message);
      else if (!(error instanceof StatementError && FIXED_BY_SPARK.test(error.message))) throw error;
    }
    this.session[key] = value;
  }

  /** Call it before each write. On Spark, it returns the cores that the job's launch gives it, if that fixes them. */
  beforeWrite(sparkServer?: Settings): number | undefined {
    const { cores, standsFor = [] } = (sparkServer && parallelismOf(this.session, sparkServer)) ?? {};
    this.writes.push(Object.fromEntries(Object.entries(this.session).filter(([key]) => !standsFor.includes(key))));
    return cores;
  }

  get unapplied(): UnappliedSetting[] {
    const keys = new Set(this.writes.flatMap((write) => Object.keys(write)));
    const inSessions = [...keys].map((key) => {
      const all = this.writes.map((write) => write[key] ?? "");
      const values = new Set(all).size === 1 ? all.slice(0, 1) : all;
      return { key, values, decidesFiles: decidesFiles(key), refusal: this.refusals.get(key) };
    });
    return [...inSessions, ...this.uneven];
  }
}
