import { parseArgs } from "node:util";
import { sweepAll } from "../support/command.js";
import { onHive3, onSandbox, onSpark, onYarn, type Platform } from "../support/platform.js";
import { type Run, runCheck } from "../support/runs.js";
import type { Case } from "./cases.js";
import { claimCases } from "./claims.js";
import { clickCases } from "./clicks.js";
import { judgeDiagnosis } from "./diagnosis.js";
import { HIVE_GOALS, missedGoals, SPARK_GOALS } from "./goals.js";
import { playCases } from "./plays.js";
import { compareWithProfiles } from "./profile/compare.js";
import { readingCases } from "./readings.js";
import { reportedOnHive, reportedOnSpark } from "./reported.js";
import { rideCases } from "./rides.js";
import { saleCases } from "./sales.js";
import { serialCases } from "./serials.js";
import { type Comparison, HEADING, lineFor, summaryOf } from "./summary.js";
import { tripCases } from "./trips.js";
import { generate, plainRun } from "./truth.js";
import { viewCases } from "./views.js";
import { compareOnYarn } from "./yarn/compare.js";

const ON_HIVE = {
  clicks: [...clickCases, ...reportedOnHive],
  readings: readingCases,
  sales: saleCases,
  trips: tripCases,
  plays: playCases,
  serials: serialCases,
  claims: claimCases,
};
const { values, positionals: wanted } = parseArgs({
  options: {
    hive3: { type: "boolean" },
    spark: { type: "boolean" },
    yarn: { type: "boolean" },
    profile: { type: "boolean" },
    "keep-profiles": { type: "boolean" },
    "no-fix": { type: "boolean" },
    failing: { type: "boolean" },
  },
  allowPositionals: true,
});

async function compareAll(platform: Platform): Promise<void> {
  // Jobs share miniatures within one run of the benchmark, and never between runs.
  await sweepAll(platform.hive);
  if (!values.spark) await generate("numbers", platform);
  const comparisons: Comparison[] = [];
  console.log(HEADING);
  for (const [dataSet, cases] of Object.entries(
    values.spark ? { views: [...viewCases, ...reportedOnSpark], rides: rideCases } : ON_HIVE,
  )) {
    for (const job of cases) {
      if (wanted.length > 0 && !wanted.some((part) => job.name.includes(part))) continue;
      const data = await generate(dataSet, platform);
      const inFull = (run: Case): Promise<Run> => plainRun(run, data, platform);
      const full = await inFull(job).catch((error: Error) => {
        console.log(`${job.name} is left out, since its plain run fails: ${error.message}`);
      });
      if (!full || (values.failing && full.verdict !== "fail")) continue;
      await platform.share(`mart.${job.name}`);
      const check = await runCheck(job, platform, values["no-fix"] ? ["--no-fix"] : []);
      const diagnosis = check.verdict === "fail" ? await judgeDiagnosis(job, check, inFull) : undefined;
      comparisons.push({ name: job.name, full, check, diagnosis });
      console.log(lineFor(comparisons.at(-1)));
    }
  }
  const isHeldOut = ({ name }: Comparison): boolean => [...claimCases, ...rideCases].some((job) => job.name === name);
  const groups = { Tuning: comparisons.filter((one) => !isHeldOut(one)), "Held-out": comparisons.filter(isHeldOut) };
  for (const [label, group] of Object.entries(groups))
    if (group.length > 0) console.log(`\n${label} jobs\n${summaryOf(group)}`);
  const missed = missedGoals(comparisons, values.spark ? SPARK_GOALS : HIVE_GOALS, !values["no-fix"]);
  for (const goal of missed) console.log(`Goal missed: ${goal}`);
  if (missed.length > 0) process.exitCode = 1;
}

if (values.profile)
  await onSandbox("accuracy", (platform) =>
    compareWithProfiles({ platform, wanted, keepsProfiles: values["keep-profiles"] }),
  );
else if (values.yarn) await onYarn("accuracy", (platform, cluster) => compareOnYarn(platform, cluster, wanted));
else await (values.spark ? onSpark : values.hive3 ? onHive3 : onSandbox)("accuracy", compareAll);
