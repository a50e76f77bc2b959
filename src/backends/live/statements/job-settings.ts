import { DeniedError, StatementError } from "../../../cluster/session.js";
import type { UnappliedSetting } from "../../../model/measurement.js";
import type { Settings } from "../../../model/settings.js";
import type { Of } from "../../../model/statement.js";
import { grouped } from "../../../numbers.js";
import type { Dialect, Session } from "../dialect.js";
import { decidesFiles } from "./harmless-settings.js";

const FIXED_BY_SERVER = /Cannot modify the value of/;

/** Keeps track of the settings of one job that its sessions could not be given. */
export class JobSettings {
  /** Those that every call of the job is launched with. */
  private readonly launch: Settings;
  /** Launch settings that differ between calls. Nothing tells which call has which. */
  private readonly uneven: UnappliedSetting[];
  private skipped: Record<string, string> = {};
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
    this.skipped = { ...this.launch };
  }

  /** Sends a job's SET, or notes that it cannot be applied. */
  async set(session: Session, { key: written, value, text }: Of<"set">): Promise<void> {
    const key = written.replace(/^hiveconf:/, "");
    try {
      if (!session.dialect.isFixedAtLaunch(key)) return void (await session.run(text));
    } catch (error) {
      if (error instanceof DeniedError) this.refusals.set(key, error.message);
      else if (!(error instanceof StatementError && FIXED_BY_SERVER.test(error.message))) throw error;
    }
    this.skipped[key] = value;
  }

  /** Call it before each write. It returns the cores that the job's launch settings give it, if they fix that number. */
  beforeWrite(dialect: Dialect, server: Settings): number | undefined {
    const { cores, standsFor = [] } = dialect.parallelismOf?.(this.skipped, server) ?? {};
    this.writes.push(Object.fromEntries(Object.entries(this.skipped).filter(([key]) => !standsFor.includes(key))));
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
