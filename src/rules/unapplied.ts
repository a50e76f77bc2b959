// What follows from the settings that a trial had to run without.
import type { Problem } from "../errors.js";
import type { TrialResult, UnappliedSetting } from "../model/measurement.js";

/** A number, a size, or a short word. Anything else may be a secret. */
const PLAIN_VALUE = /^(?:-?\d{1,12}(?:\.\d+)?[a-z]{0,3}|[a-z]{1,12})$/i;
const SECRET_KEY = /secret|pass|pwd|token|credential|auth|key(?:$|\W)/i;

function shown({ key, values: [value = "", ...others] }: UnappliedSetting): string {
  const showsValue = others.length === 0 && PLAIN_VALUE.test(value) && !SECRET_KEY.test(key);
  return `\`${key.replace(/[^\w.-]/g, "?")}${showsValue ? `=${value}` : ""}\``;
}

const deciding = ({ unapplied = [] }: TrialResult): UnappliedSetting[] => unapplied.filter((one) => one.decidesFiles);

const lackingIn = (others: UnappliedSetting[], settings: UnappliedSetting[]): UnappliedSetting[] =>
  settings.filter(({ key, values }) => !others.some((other) => other.key === key && `${other.values}` === `${values}`));

/** Why the trials cannot vouch for the change, if they cannot. `base` is absent if there is none that runs. */
export function settingsProblem(head: TrialResult, base: TrialResult | undefined): Problem | undefined {
  const [now, before] = [deciding(head), base ? deciding(base) : []];
  const added = base ? lackingIn(before, now) : now.filter(({ refusal }) => refusal);
  const removed = lackingIn(now, before);
  const changed = [...added, ...removed];
  if (changed.length === 0) return undefined;
  const sides = [
    ...(added.length > 0 ? [`${base ? "This change" : "It"} sets ${added.map(shown).join(", ")}`] : []),
    ...(removed.length > 0 ? [`${added.length > 0 ? "the" : "The"} base sets ${removed.map(shown).join(", ")}`] : []),
  ];
  const refusals = [...new Set(changed.flatMap(({ refusal }) => refusal ?? []))];
  const advice = refusals.join(" ") || "If you know that it does no harm, waive `not-checked` for this job.";
  return {
    code: refusals.length > 0 ? "engine" : "unprojectable",
    reason: `${sides.join(", and ")}, which can decide how many files are written, and which a trial cannot apply. ${advice}`,
  };
}

export function settingsNotes({ unapplied = [] }: TrialResult): string[] {
  const sentence = (decidesFiles: boolean, end: string): string[] => {
    const settings = unapplied.filter((one) => one.decidesFiles === decidesFiles);
    return settings.length > 0 ? [`It ran without ${settings.map(shown).join(", ")}, which ${end}.`] : [];
  };
  return [
    ...sentence(true, "a session cannot be given, and which may change production's files"),
    ...sentence(false, "cannot change its files"),
  ];
}
