import { quoteIdentifier } from "../script/quote.js";
import { DeniedError, type Session } from "./session.js";
import { sentAs } from "./whitelist.js";

export type Settings = Readonly<Record<string, string>>;
export type Overrides = Record<string, string | number | boolean>;

/** Only servers that know `external.table.purge` have this setting. */
export const PURGE_SWITCH = "hive.external.table.purge.default";

/** Hive lists a setting of Tez or Hadoop only once something has set it. */
const DEFAULTS: Settings = {
  "tez.grouping.min-size": "52428800",
  "tez.grouping.max-size": "1073741824",
  "tez.grouping.split-waves": "1.7",
  "tez.grouping.split-count": "0",
  "mapreduce.job.reduces": "-1",
  "mapreduce.input.fileinputformat.split.minsize": "1",
  "mapreduce.input.fileinputformat.split.maxsize": "256000000",
};

export async function readSettings(session: Session): Promise<Settings> {
  const { rows } = await session.run("SET -v");
  if (session.dialect === "spark") {
    // The first has Spark SQL's own keys with their defaults, and the second all else that has been set.
    const known = [...rows, ...(await session.run("SET")).rows].filter(
      ([, value]) => !/^<(?:undefined|value of .*)>$/.test(value ?? ""),
    );
    return Object.fromEntries(known.map(([key, value]) => [key, value]));
  }
  const pairs = rows.map(([line]) => /^([^=]*)=(.*)$/s.exec(line ?? "")?.slice(1) ?? []);
  return { ...DEFAULTS, ...Object.fromEntries(pairs) };
}

export const withOverrides = (settings: Settings, overrides: Overrides): Settings => ({
  ...settings,
  ...Object.fromEntries(Object.entries(overrides).map(([key, value]) => [key, String(value)])),
});

export const isOn = (settings: Settings, key: string): boolean => settings[key]?.toLowerCase() === "true";

/** Hive takes `256Mb` for some sizes, and reads it as a power of two. */
export function numberOf(settings: Settings, key: string): number {
  const [, digits, unit] = /^\s*(-?[\d.]+)\s*([kmgt]?)/i.exec(settings[key] ?? "") ?? [];
  return Number(digits) * 1024 ** (unit ? "kmgt".indexOf(unit.toLowerCase()) + 1 : 0);
}

/** Reads it back, since a figure measured under another value than the one assumed would be wrong in silence. */
export async function set(session: Session, key: string, value: string): Promise<void> {
  const quoted = (name: string): string =>
    session.dialect === "spark" && name.includes("-") ? quoteIdentifier(name) : name;
  await session.run(`SET ${quoted(sentAs(key))}=${value}`);
  const found = (await session.run(`SET ${quoted(key)}`)).rows[0]?.join("=");
  if (found !== `${key}=${value.trim()}`) {
    throw new DeniedError(`Hive took SET ${key}=${value}, but then showed ${found}. Ask what pins it on this server.`);
  }
}

/**
 * Does `work` under other settings, and puts back those of `current`. A key that the server does not have is passed
 * over, so that one list can hold the switches of several Hive versions. Spark lists only some of its own.
 */
export async function withSettings<Result>(
  session: Session,
  current: Settings,
  overrides: Overrides,
  work: (settings: Settings) => Promise<Result>,
): Promise<Result> {
  const changes = Object.entries(overrides)
    .map(([key, value]) => [key, String(value)] as const)
    .filter(([key, value]) => (key in current || key.startsWith("spark.")) && current[key] !== value);
  for (const [key, value] of changes) await set(session, key, value);
  try {
    return await work({ ...current, ...Object.fromEntries(changes) });
  } finally {
    for (const [key] of changes)
      await (key in current ? set(session, key, current[key] ?? "") : session.run(`RESET ${quoteIdentifier(key)}`));
  }
}
