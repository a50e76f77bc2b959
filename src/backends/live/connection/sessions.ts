import type { Allowances } from "../../../model/statement.js";
import { quoteIdentifier } from "../../../sql/quote.js";
import type { EngineSession } from "../dialect.js";
import { ensureScratchDatabase } from "../scratch/database.js";
import { Guard } from "../scratch/guard.js";
import type { Scratch } from "../scratch/scratch.js";
import { set } from "../settings.js";
import type { Deadline } from "./deadline.js";
import type { Server } from "./server.js";
/** Opens the sessions in which jobs run and scratch tables are made, each behind the guard. */
export class GuardedSessions {
  private readonly catalogues = new Set<string>();

  constructor(
    private readonly server: Server,
    private readonly scratch: Scratch,
    private readonly deadline: Deadline,
    private readonly options: { allow: Allowances; queue?: string },
  ) {}

  async open(cancellable = true): Promise<Guard> {
    const session = await this.server.open(cancellable ? this.deadline.signal : this.deadline.cleanUpSignal);
    return new Guard(session, this.scratch, this.options.allow);
  }

  /** Does `work` in a new session that uses the scratch database, so an unqualified name cannot reach production. */
  async inScratch<Result>(work: (session: EngineSession) => Promise<Result>, cancellable = true): Promise<Result> {
    const session = await this.open(cancellable);
    try {
      if (this.scratch.roots.length === 0) {
        await this.findScratch(session);
        // This listing is only a probe: if WebHDFS is down, the check fails now and not after a long trial.
        await this.server.files.list(`${this.scratch.roots[0]}/wg_${this.scratch.runId}`);
      }
      await this.enterScratch(session);
      return await work(session);
    } finally {
      await session.close();
    }
  }

  async findScratch(session: EngineSession): Promise<void> {
    const settings = await this.server.settings(session);
    session.dialect.requireUsable(settings);
    this.scratch.roots = await ensureScratchDatabase(session, this.scratch.database, settings);
  }

  async enterScratch(session: EngineSession): Promise<void> {
    await session.run(`USE ${quoteIdentifier(this.scratch.database)}`);
    const { queue } = this.options;
    if (queue) for (const key of session.dialect.queueSettings) await set(session, key, queue);
  }

  /** Makes sure that a catalogue has a scratch database, since a twin must be in the same catalogue as its original. */
  async enterCatalogue(session: EngineSession, catalogue: string): Promise<void> {
    if (this.catalogues.has(catalogue)) return;
    const roots = await ensureScratchDatabase(session, `${catalogue}.${this.scratch.database}`, {});
    this.scratch.roots = [...new Set([...this.scratch.roots, ...roots])];
    this.catalogues.add(catalogue);
  }
}
