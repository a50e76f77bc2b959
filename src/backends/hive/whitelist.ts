// Which settings a session may change. An authorizer has a whitelist, and every server a list of restricted keys.
import { WHITELIST } from "../../cluster/thrift/refusals.js";
import type { Overrides, Settings } from "../../model/settings.js";

/** Hadoop treats both names as one setting, and Hive's default whitelist has only the old one. */
export const sentAs = (key: string): string => (key === "mapreduce.job.reduces" ? "mapred.reduce.tasks" : key);

export function maySet(settings: Settings, key: string): boolean {
  const restricted = settings["hive.conf.restricted.list"]?.split(",") ?? [];
  if (restricted.some((prefix) => prefix.trim() && sentAs(key).startsWith(prefix.trim()))) return false;
  if (settings["hive.security.authorization.enabled"]?.toLowerCase() !== "true" || !settings[WHITELIST]) return true;
  try {
    return new RegExp(`^(?:${settings[WHITELIST]})$`).test(sentAs(key));
  } catch {
    // Java's patterns can say more than JavaScript's. The server then has the last word.
    return true;
  }
}

/** The keys that would have to change, and may not. */
export function refusedAmong(settings: Settings, overrides: Overrides): string[] {
  const isChange = (key: string): boolean => key in settings && settings[key] !== String(overrides[key]);
  return Object.keys(overrides).filter((key) => isChange(key) && !maySet(settings, key));
}

/** For overrides that help, and that no result rests on. */
export function permitted(settings: Settings, overrides: Overrides): Overrides {
  const refused = refusedAmong(settings, overrides);
  return Object.fromEntries(Object.entries(overrides).filter(([key]) => !refused.includes(key)));
}
