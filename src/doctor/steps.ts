import { describeCreated } from "../backends/live/catalogue.js";
import type { Cluster } from "../backends/live/connection/cluster.js";
import type { DoctorVerdict } from "../backends/live/dialect.js";
import { createPlainTable, propertyList } from "../backends/live/formats/ddl.js";
import { cleanUp } from "../backends/live/scratch/clean-up.js";
import type { Guard } from "../backends/live/scratch/guard.js";
import { SignInError } from "../cluster/failures.js";
import { CheckError } from "../errors.js";
import type { Settings } from "../model/settings.js";
import { quoteTable } from "../sql/quote.js";

export const STEPS = [
  "connecting",
  "signing in",
  "engine",
  "scratch database",
  "listing",
  "settings",
  "outside scratch",
] as const;

export type Examination = DoctorVerdict & { step: (typeof STEPS)[number] };

const ok = (detail: string): DoctorVerdict => ({ status: "ok", detail });

/** Every step, in order. One that needs an earlier step that failed is skipped. */
export async function examine(cluster: Cluster, warn: (message: string) => void): Promise<Examination[]> {
  const outcomes = new Map<Examination["step"], DoctorVerdict>();
  const attempt = async (step: Examination["step"], work: () => Promise<DoctorVerdict>): Promise<boolean> => {
    outcomes.set(step, await work().catch(failed));
    return outcomes.get(step)?.status !== "fail";
  };
  const session = await cluster.sessions.open().catch((error: unknown) => {
    if (error instanceof SignInError) outcomes.set("connecting", ok("A server answers."));
    outcomes.set(error instanceof SignInError ? "signing in" : "connecting", failed(error));
  });
  if (session) {
    try {
      outcomes.set("connecting", ok("A server answers."));
      const one = async (query: string): Promise<string> => String((await session.run(query)).rows[0]?.[0]);
      const { doctor } = session.dialect;
      const settings = (): Promise<Settings> => cluster.server.settings(session);
      let user = "";
      await attempt("signing in", async () => {
        user = await one("SELECT current_user()");
        return ok(`Signed in as ${user}.`);
      });
      await attempt("engine", async () => {
        const [version = ""] = (await one("SELECT version()")).split(" ");
        return ok(`${doctor.engine(version, await settings())}.`);
      });
      const probe = cluster.scratch.newName("doctor");
      if (await attempt("scratch database", () => writeProbe(cluster, session, probe)))
        await attempt("listing", () => listProbe(cluster, session, probe));
      await attempt("settings", async () => doctor.settings(await settings()));
      await attempt("outside scratch", async () =>
        doctor.rights({
          session,
          user,
          settings: await settings(),
          scratchDatabase: cluster.scratch.database,
          mayCreateIn: (database) => session.mayCreateIn(database),
          mayWrite: (location) => cluster.server.fileSystem.mayWrite(location),
        }),
      );
    } finally {
      await session.close();
      if (cluster.scratch.roots.length > 0) await cleanUp(cluster, [...cluster.scratch.pending], warn);
    }
  }
  return STEPS.map((step) => ({
    step,
    ...(outcomes.get(step) ?? { status: "skipped", detail: "An earlier step failed." }),
  }));
}

function failed(error: unknown): DoctorVerdict {
  if (!(error instanceof CheckError)) throw error;
  return { status: "fail", detail: error.message };
}

/** A real insert also shows that the queue takes the account's work. */
async function writeProbe(cluster: Cluster, session: Guard, probe: string): Promise<DoctorVerdict> {
  await cluster.sessions.findScratch(session);
  await cluster.sessions.enterScratch(session);
  await session.run(
    `${createPlainTable(session, probe)} (n int) TBLPROPERTIES (${propertyList(cluster.scratch.marks)})`,
  );
  await session.run(`INSERT OVERWRITE TABLE ${quoteTable(probe)} SELECT 1`);
  return ok(`Created and filled a table in ${cluster.scratch.database}.`);
}

async function listProbe(cluster: Cluster, session: Guard, probe: string): Promise<DoctorVerdict> {
  const { location } = await describeCreated(session, probe);
  if (!(await cluster.server.files.list(location))?.length)
    return {
      status: "fail",
      detail: `WebHDFS has no file in ${location}. Check that hive.webhdfs names this cluster.`,
    };
  const faults = (await cluster.server.fileSystem.faults?.()) ?? [];
  if (faults.length === 0) return ok("That table's file can be listed.");
  return { status: "warn", detail: `That table's file can be listed, but a failover might fail. ${faults.join(" ")}` };
}
