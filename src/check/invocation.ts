import { sandboxEngineOf } from "../cluster/url.js";
import { type Connection, variablesOf, withoutSecrets } from "../config/connection.js";
import { MAIN_SERVER, type Server } from "../config/servers.js";
import { CONFIG_NAME } from "../jobs/repository.js";
import type { Invocation } from "../rules/result.js";
import { mayBeSecret } from "../words.js";
import type { CheckOptions } from "./options.js";

/** A URL may carry a password or a token anywhere in it. */
const URL_WITH_SECRET = /:\/\/.*[@?;]/s;

/** The flags that decided a check, other than its base and its jobs. The Action's inputs become the same flags. */
export function invocationOf(options: CheckOptions, configPath: string, servers: Server[]): Invocation {
  const { vars, method, fix, connection, profile, dbtManifest, dbtBaseManifest } = options;
  const assignment = ([name, value]: [string, string]): string =>
    `${name}=${mayBeSecret(name) || URL_WITH_SECRET.test(value) ? "***" : withoutSecrets(value, connection)}`;
  const flags = [
    ...(configPath === CONFIG_NAME ? [] : ["--config", configPath]),
    ...Object.entries(vars).flatMap((entry) => ["--var", assignment(entry)]),
    ...(method ? [`--${method}`] : []),
    ...(profile ? ["--profile", profile] : profile === false ? ["--no-profile"] : []),
    ...(dbtManifest ? ["--dbt-manifest", dbtManifest] : []),
    ...(dbtBaseManifest ? ["--dbt-base-manifest", dbtBaseManifest] : []),
    ...(fix ? [] : ["--no-fix"]),
  ];
  const sandboxUrl = sandboxEngineOf(connection.url) && connection.url;
  const withheld = servers.flatMap(({ name }) => {
    if (name !== MAIN_SERVER) return variablesFor(name, connection.others?.get(name) ?? {});
    return sandboxUrl ? [] : variablesFor(name, connection);
  });
  return { flags, ...(sandboxUrl && { sandboxUrl }), withheld };
}

/** A cluster's URL and account usually come from a CI secret, so they are named and never shown. */
const variablesFor = (name: string, given: Connection): string[] =>
  (["url", "user", "webhdfs"] as const).flatMap((part) => (given[part] ? variablesOf(name)[part] : []));
