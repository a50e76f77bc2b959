// Checks changes from a profile that was taken with their bases alone, and compares each with its full run.
import { resolve } from "node:path";
import { keepSandbox } from "../../../src/sandbox/borrow.js";
import { dataFolder } from "../../../src/sandbox/folders.js";
import { findSandbox, stopSandbox } from "../../../src/sandbox/server.js";
import { writegate } from "../../support/command.js";
import type { Platform } from "../../support/platform.js";
import { remembered } from "../../support/remembered.js";
import { type Run, runCheck, runInFull } from "../../support/runs.js";
import { targetOf } from "../cases.js";
import { generate, plainRun } from "../truth.js";
import { type Change, set, TUNING } from "./changes.js";
import { HELD_OUT } from "./held-out.js";
import { HEADING, lineFor, missedGoals, type Outcome, summaryOf } from "./summary.js";

/** Production holds what each base wrote, as it would before the change is merged. */
async function profileOf(dataSet: string, changes: Change[], platform: Platform): Promise<string> {
  const data = await generate(dataSet, platform);
  for (const job of changes) {
    const base = { ...job, sql: job.base };
    await remembered([data, base, platform.settings], () => runInFull(base, platform));
  }
  const jobs = changes.map((job) => [
    `${job.name}.hql`,
    `${set(job.settings)}${job.base.replaceAll("@out", targetOf(job))};\n`,
  ]);
  const config = JSON.stringify({ hive: platform.hive, settings: platform.settings });
  const path = resolve(dataFolder(), `${dataSet}.profile.json`);
  const started = performance.now();
  const { stdout, stderr } = await writegate({ "writegate.yml": config, ...Object.fromEntries(jobs) }, [
    "profile",
    "--out",
    path,
  ]);
  if (!/^Wrote /m.test(stdout)) throw new Error(`No profile of ${dataSet} was taken: ${stdout}${stderr.slice(-3000)}`);
  console.log(
    `${stdout.trim().replace(path, `the profile of ${dataSet}`)} It took ${((performance.now() - started) / 1000).toFixed(0)} s.`,
  );
  return path;
}

/** With `keepProfiles`, those of the last run are used again. */
export async function compareWithProfiles(platform: Platform, wanted: string[], keepProfiles = false): Promise<void> {
  const wasRunning = await findSandbox("profile");
  await keepSandbox("profile", [], console.error);
  await generate("numbers", platform);
  try {
    for (const [label, dataSets] of Object.entries({ Tuning: TUNING, "Held-out": HELD_OUT })) {
      const outcomes: Outcome[] = [];
      for (const [dataSet, all] of Object.entries(dataSets)) {
        const changes = all.filter(
          ({ name }) => wanted.length === 0 || wanted.some((part) => `${dataSet}/${name}`.includes(part)),
        );
        if (changes.length === 0) continue;
        const path = keepProfiles
          ? resolve(dataFolder(), `${dataSet}.profile.json`)
          : await profileOf(dataSet, all, platform);
        console.log(HEADING);
        for (const job of changes) {
          // The full run has a table of its own, so that the base's files stay as they are.
          const full: Run = await plainRun(
            { ...job, name: `${job.name}_changed` },
            await generate(dataSet, platform),
            platform,
          );
          const check = await runCheck(job, { ...platform, hive: {} }, ["--profile", path, "--no-fix"], job.base);
          outcomes.push({ name: job.name, full, check });
          console.log(lineFor(outcomes.at(-1)));
        }
      }
      if (outcomes.length === 0) continue;
      console.log(`\n${label} changes\n${summaryOf(outcomes)}`);
      for (const goal of missedGoals(outcomes)) {
        console.log(`Goal missed: ${goal}`);
        process.exitCode = 1;
      }
    }
  } finally {
    if (!wasRunning) await stopSandbox("profile");
  }
}
