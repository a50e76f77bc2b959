// Why a job cannot be judged from a profile, and what to do then.
import type { Problem } from "../../../errors.js";
import type { TrialOutcome, Unknown } from "../../../model/measurement.js";
import type { Profile } from "../../../profile/format.js";
import { quoted } from "../../../words.js";
import { HOW_TO_ADD } from "./recorded.js";

/** `command` is the one that would add a change's needs to the profile. */
export type ProfileInUse = { profile: Profile; command: string };

type Unmeasured = Exclude<TrialOutcome, { status: "measured" }>;

const ON_CLUSTER = "on the cluster, with `writegate check --no-profile`.";
/** The advice of a check on a sample, which is of no use without a cluster. */
const RUN_WHOLE = / (?:Raise sample\.wholeUpTo|Run it with --whole|Name its column in sample\.keys).*$/;
const MISSING_TABLE = /The table (\S+) does not exist\..*/;
const MOST_NAMED = 3;

const problemFor = (reason: string): Problem => ({ code: "unprojectable", reason });
const running = ({ command }: ProfileInUse): string =>
  `run ${quoted(command)} on this branch where the cluster can be reached, and merge that file first.`;

function hidden(unknowns: Unknown[]): string {
  const named = unknowns.slice(0, MOST_NAMED).map(({ what }) => what);
  return `${named.join(", and on ")}, which the profile does not show.`;
}

export const NEAR_A_LIMIT = problemFor(
  `Its files are too near a limit for a profile to show that it passes. Check it ${ON_CLUSTER}`,
);

export const noRowReached = (table: string): Problem =>
  problemFor(`No made-up row reached ${quoted(table)}. Check it ${ON_CLUSTER}`);

export function baseDisagrees(summary: string): Problem {
  const advice = `If the base's SQL, input or settings have changed since, take the profile again. If not, check it ${ON_CLUSTER}`;
  return problemFor(`${summary} The two disagree, so the prediction for this change cannot be trusted. ${advice}`);
}

export function notShown(unknowns: Unknown[], source: ProfileInUse): Problem {
  const advice = unknowns.every(({ isRecordable }) => isRecordable)
    ? `To add it, ${running(source)}`
    : `Check it ${ON_CLUSTER}`;
  return problemFor(`Its files depend on ${hidden(unknowns)} ${advice}`);
}

export const baseNotShown = (unknowns: Unknown[]): Problem =>
  problemFor(
    `It may write small files, and whether the base does so too depends on ${hidden(unknowns)} Check it ${ON_CLUSTER}`,
  );

/** Gives a trial's own fault the advice that suits a profile. A table that it lacks may well exist, so the job is not `invalid`. */
export function withAdvice({ status, problem }: Unmeasured, source: ProfileInUse): Unmeasured {
  const { code, reason } = problem;
  const missing = MISSING_TABLE.exec(reason)?.[1];
  if (missing) {
    const why = source.profile.leftOut[missing];
    const advice = why ? `${why} Or check it ${ON_CLUSTER}` : `If it exists, ${running(source)}`;
    const lacking = reason.replace(MISSING_TABLE, () => `The profile does not have ${quoted(missing)}. ${advice}`);
    return { status: "failed", problem: { ...problem, ...problemFor(lacking) } };
  }
  if (code !== "unprojectable") return { status, problem };
  const advised = reason.includes(HOW_TO_ADD)
    ? reason.replace(HOW_TO_ADD, () => `To add it, ${running(source)}`)
    : `${reason.replace(RUN_WHOLE, "")} Check it ${ON_CLUSTER}`;
  return { status, problem: { ...problem, reason: advised } };
}
