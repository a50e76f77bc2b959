import { DeniedError } from "../../cluster/session.js";
import type { Overrides, Settings } from "../../model/settings.js";
import { quoteIdentifier } from "../../sql/quote.js";
import type { EngineSession } from "./dialect.js";

export const readSettings = (session: EngineSession): Promise<Settings> => session.dialect.readSettings(session);

/** Sets a key and reads it back, since a server that silently kept the old value would give wrong figures. */
export async function set(session: EngineSession, key: string, value: string): Promise<void> {
  const { toSet, toRead } = session.dialect.spellSetting(key);
  await session.run(`SET ${toSet}=${value}`);
  const found = (await session.run(`SET ${toRead}`)).rows[0]?.join("=");
  if (found !== `${key}=${value.trim()}`) {
    throw new DeniedError(`Hive took SET ${key}=${value}, but then showed ${found}. Ask what pins it on this server.`);
  }
}

/**
 * Does `work` with `overrides` set, and then restores the values in `current`. A key that the server does not know is
 * skipped, so that one list can hold the settings of several Hive versions.
 */
export async function withSettings<Result>(
  session: EngineSession,
  current: Settings,
  overrides: Overrides,
  work: (settings: Settings) => Promise<Result>,
): Promise<Result> {
  const changes = Object.entries(overrides)
    .map(([key, value]) => [key, String(value)] as const)
    .filter(([key, value]) => (key in current || session.dialect.knowsUnlisted(key)) && current[key] !== value);
  for (const [key, value] of changes) await set(session, key, value);
  try {
    return await work({ ...current, ...Object.fromEntries(changes) });
  } finally {
    for (const [key] of changes)
      await (key in current ? set(session, key, current[key] ?? "") : session.run(`RESET ${quoteIdentifier(key)}`));
  }
}
