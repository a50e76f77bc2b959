import { StatementError } from "../../cluster/session.js";
import { numberOf, type Settings } from "../../model/settings.js";
import { type Count, FileBudget, TooManyFiles } from "../live/method/budget.js";
import type { Execution, WriteStep } from "../live/method/method.js";
import { withSettings } from "../live/settings.js";

const PARTITIONS_PER_TASK = "hive.exec.max.dynamic.partitions.pernode";

/** Stops a write in time: a task writes one file for each partition, so Hive's limit on those bounds the files. */
export class HiveFileBudget extends FileBudget {
  async spend(
    { session, run }: WriteStep,
    sql: string,
    writers: number,
    settings: Settings,
    count: Count,
  ): Promise<Execution> {
    const affordable = Math.floor(this.left / Math.max(1, writers));
    if (affordable < 1) throw new TooManyFiles(await count());
    const isTighter = affordable < numberOf(settings, PARTITIONS_PER_TASK);
    try {
      const limit = isTighter ? { [PARTITIONS_PER_TASK]: affordable } : undefined;
      return this.charge(await withSettings(session, settings, limit ?? {}, () => run(sql)));
    } catch (error) {
      const wasStopped =
        isTighter && error instanceof StatementError && /20004|too many dynamic partitions/.test(error.message);
      throw wasStopped ? new TooManyFiles(await count()) : error;
    }
  }
}
