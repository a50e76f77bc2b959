// The options of a JDBC URL. An option that writegate cannot honour is refused, never ignored.
import { CheckError } from "../errors.js";
import { quoted } from "../words.js";

export type UrlOptions = Partial<Record<keyof typeof OPTIONS, string>>;

type Pairs = Record<string, string>;

/** The values that each option may have. An empty list allows any value. */
const OPTIONS = {
  transportMode: ["binary", "http"],
  httpPath: [],
  auth: ["nosasl", "none", "ldap", "kerberos"],
  user: [],
  password: [],
  principal: [],
  // In Java this option says where the ticket is held. It is accepted, but writegate always uses the ticket cache.
  kerberosAuthType: ["fromsubject"],
  // `auth-int` and `auth-conf` sign or encrypt every message, which the kerberos package cannot negotiate.
  saslQop: ["auth"],
  ssl: ["true", "false"],
  sslTrustStore: [],
  trustStorePassword: [],
  trustStoreType: ["jks", "pkcs12", "pem"],
  serviceDiscoveryMode: ["zookeeper", "none"],
  zooKeeperNamespace: [],
  "hive.server2.proxy.user": [],
  retries: [],
  fetchSize: [],
} satisfies Record<string, string[]>;

const COUNTS = ["retries", "fetchSize"];
const LIKELY_VARIABLES = ["user", "retries"];
const HEADER = /^http\.header\.([\w-]+)$/;

/** Old option names that Beeline still accepts. The first two are written among the settings, after `?`. */
const OLD_NAMES: Record<string, keyof typeof OPTIONS> = {
  "hive.server2.transport.mode": "transportMode",
  "hive.server2.thrift.http.path": "httpPath",
  "sasl.qop": "saslQop",
};

/** Beeline's unsupported options. An error may quote these names, since they cannot be a piece of a password. */
const NOT_SUPPORTED =
  /^(?:twoWay|cookieAuth|cookieName|initFile|wmPool|applicationName|socketTimeout|retryInterval|\w*(?:key|trust)Store\w*|zooKeeper\w+)$/i;

export const PASSWORD_ADVICE = "In a password, write `;` as %3B, `?` as %3F and `#` as %23.";

export function readOptions(given: Pairs, settings: Pairs): { options: UrlOptions; headers: Pairs; settings: Pairs } {
  const isOld = ([name]: [string, string]): boolean => Object.hasOwn(OLD_NAMES, name);
  const pairs = [...Object.entries(settings).filter(isOld), ...Object.entries(given)].map(
    (pair) => [(isOld(pair) && OLD_NAMES[pair[0]]) || pair[0], pair[1]] as const,
  );
  refuseUnknown(pairs.map(([name]) => name));
  const [options, headers]: [UrlOptions, Pairs] = [{}, {}];
  for (const [name, value] of pairs) {
    const header = HEADER.exec(name)?.[1];
    if (header) headers[header] = value;
    else Object.assign(options, optionOf(name as keyof typeof OPTIONS, value));
  }
  return { options, headers, settings: Object.fromEntries(Object.entries(settings).filter((pair) => !isOld(pair))) };
}

/** Refuses an option that is given twice, or that is among `later`: the names that follow the URL's `?` or `#`. */
export function refuseMisplaced(options: string[], later: string[]): void {
  const isOption = (name: string): boolean => Object.hasOwn(OPTIONS, name);
  const repeated = options.find((name, index) => isOption(name) && options.indexOf(name) < index);
  if (repeated) throw new CheckError("config", `The Hive URL has the option ${quoted(repeated)} twice. Keep one.`);
  const late = later.find((name) => isOption(name) && !LIKELY_VARIABLES.includes(name));
  if (!late) return;
  const advice = `Move it before any \`?\` or \`#\`. ${PASSWORD_ADVICE}`;
  throw new CheckError(
    "config",
    `The Hive URL's option ${quoted(late)} stands among its settings or variables. ${advice}`,
  );
}

function refuseUnknown(names: string[]): void {
  const unknown = names.filter((name) => !Object.hasOwn(OPTIONS, name) && !HEADER.test(name));
  if (unknown.length === 0) return;
  const mayBeSecret = (name: string): boolean =>
    /password$/i.test(names[names.indexOf(name) - 1] ?? "") && !NOT_SUPPORTED.test(name);
  const named = unknown.map((name) => (mayBeSecret(name) ? "the option after the password" : quoted(name)));
  const known = `${Object.keys(OPTIONS).join(", ")} and http.header.NAME`;
  const advice = `Use only ${known}, spelt just so. Settings go after \`?\`.${unknown.some(mayBeSecret) ? ` ${PASSWORD_ADVICE}` : ""}`;
  throw new CheckError("config", `In the Hive URL, writegate does not support ${named.join(", ")}. ${advice}`);
}

function optionOf(name: keyof typeof OPTIONS, value: string): UrlOptions {
  const values: string[] = OPTIONS[name];
  if (COUNTS.includes(name) && !/^[1-9]\d{0,5}$/.test(value))
    throw new CheckError("config", `The Hive URL's option ${quoted(name)} must be a whole number from 1 to 999999.`);
  if (values.length === 0) return { [name]: value };
  if (values.includes(value.toLowerCase())) return { [name]: value.toLowerCase() };
  const advice = name === "saslQop" ? " To encrypt the connection, use ssl=true." : "";
  const choice = values.length > 1 ? `one of ${values.join(", ")}` : values[0];
  throw new CheckError("config", `The Hive URL's option ${quoted(name)} must be ${choice}.${advice}`);
}
