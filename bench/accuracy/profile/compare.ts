// Checks changes from a profile that was taken with their bases alone, and compares each with its full run.
import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { keepSandbox } from "../../../src/sandbox/borrow.js";
import { dataFolder } from "../../../src/sandbox/folders.js";
import { stopSandbox } from "../../../src/sandbox/server.js";
import { writegate } from "../../support/command.js";
import type { Platform } from "../../support/platform.js";
import { remembered } from "../../support/remembered.js";
import { runCheck, runInFull } from "../../support/runs.js";
import { targetOf } from "../cases.js";
import { generate, plainRun } from "../truth.js";
import { type Change, set, TUNING } from "./changes.js";
import { HELD_OUT } from "./held-out.js";
import { GOAL_SECONDS, timeLargeChecks } from "./large.js";
import { HEADING, lineFor, missedGoals, type Outcome, summaryOf } from "./summary.js";

/** `wanted` chooses changes by a part of `data set/name`. With `keepsProfiles`, those of the last run are used again. */
type Options = { platform: Platform; wanted: string[]; keepsProfiles?: boolean };

const TIMED = [
  "loses_distribute",
  "gains_distribute",
  "gains_merge",
  "latest_gathered",
  "region_loses_distribute",
  "paid_loses_distribute",
];

const pathOf = (dataSet: string): string => resolve(dataFolder(), `${dataSet}.profile.json`);
const isWanted = (name: string, { wanted }: Options): boolean =>
  wanted.length === 0 || wanted.some((part) => name.includes(part));

/** Production holds what each base wrote, as it would before the change is merged. */
async function takeProfile(dataSet: string, changes: Change[], platform: Platform): Promise<void> {
  const data = await generate(dataSet, platform);
  for (const job of changes) {
    const base = { ...job, sql: job.base };
    await remembered([data, base, platform.settings], () => runInFull(base, platform));
  }
  const jobs = changes.map((job) => [
    `${job.name}.hql`,
    `${set(job.settings)}${job.base.replaceAll("@out", targetOf(job))};\n`,
  ]);
  const files = {
    "writegate.yml": JSON.stringify({ hive: platform.hive, settings: platform.settings }),
    ...Object.fromEntries(jobs),
  };
  const started = performance.now();
  const { stdout, stderr } = await writegate(files, ["profile", "--out", pathOf(dataSet)]);
  if (!/^Wrote /m.test(stdout)) throw new Error(`No profile of ${dataSet} was taken: ${stdout}${stderr.slice(-3000)}`);
  const scans = stderr.match(/: SELECT item, name/g)?.length;
  const seconds = ((performance.now() - started) / 1000).toFixed(0);
  console.log(
    `${stdout.trim().replace(pathOf(dataSet), `the profile of ${dataSet}`)} It took ${scans} scans and ${seconds} s.`,
  );
}

async function compareAll(dataSets: Record<string, Change[]>, options: Options): Promise<Outcome[]> {
  const { platform, keepsProfiles } = options;
  const outcomes: Outcome[] = [];
  for (const [dataSet, all] of Object.entries(dataSets)) {
    const changes = all.filter(({ name }) => isWanted(`${dataSet}/${name}`, options));
    if (changes.length === 0) continue;
    if (!keepsProfiles || !existsSync(pathOf(dataSet))) await takeProfile(dataSet, all, platform);
    console.log(HEADING);
    for (const job of changes) {
      // The full run has a table of its own, so that the base's files stay as they are.
      const full = await plainRun({ ...job, name: `${job.name}_changed` }, await generate(dataSet, platform), platform);
      const check = await runCheck(
        job,
        { ...platform, hive: {} },
        ["--profile", pathOf(dataSet), "--no-fix"],
        job.base,
      );
      outcomes.push({ name: job.name, full, check });
      console.log(lineFor(outcomes.at(-1)));
    }
  }
  return outcomes;
}

export async function compareWithProfiles(options: Options): Promise<void> {
  const { platform } = options;
  const missed: string[] = [];
  await keepSandbox("profile", [], console.error);
  try {
    await generate("numbers", platform);
    for (const [label, dataSets] of Object.entries({ Tuning: TUNING, "Held-out": HELD_OUT })) {
      const outcomes = await compareAll(dataSets, options);
      if (outcomes.length === 0) continue;
      console.log(`\n${label} changes\n${summaryOf(outcomes)}`);
      missed.push(...missedGoals(outcomes).map((goal) => `${goal} (${label})`));
    }
  } finally {
    await stopSandbox("profile");
  }
  const timed = TUNING.clicks.filter(({ name }) => TIMED.includes(name) && isWanted(`large/${name}`, options));
  if (timed.length > 0) {
    console.log("\nOne head, with 4,000 mappers in production");
    if (!existsSync(pathOf("clicks"))) await takeProfile("clicks", TUNING.clicks, platform);
    if ((await timeLargeChecks(pathOf("clicks"), timed, platform)) > GOAL_SECONDS)
      missed.push(`a head is checked in ${GOAL_SECONDS} s`);
  }
  for (const goal of missed) console.log(`Goal missed: ${goal}`);
  if (missed.length > 0) process.exitCode = 1;
}
