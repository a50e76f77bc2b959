import { unescape as percentDecoded } from "node:querystring";
import { CheckError } from "../errors.js";
import { PASSWORD_ADVICE, readOptions, refuseMisplaced, type UrlOptions } from "./url-options.js";

export type Address = { host: string; port: number };

/** A JDBC URL as Beeline takes it: `jdbc:hive2://host:port,.../database;options?settings#variables`. */
export type HiveUrl = {
  /** The addresses of HiveServer2 or, with service discovery, of the ZooKeeper ensemble. */
  addresses: Address[];
  options: UrlOptions;
  user?: string;
  password?: string;
  headers: Record<string, string>;
  settings: Record<string, string>;
};

const SHAPE =
  /^jdbc:hive2:\/\/(?<authority>[^/;?#]*)\/?(?<database>[^;?#]*)(?<options>[^?#]*)\??(?<settings>[^#]*)#?(?<variables>.*)$/;
const ADDRESS = /^(?:\[(?<ipv6>[\da-f:]+)\]|(?<name>[\w.-]+))(?::(?<port>\d{1,5}))?$/i;
const DATABASE = /^[\w.-]*$/;
const EXAMPLE =
  "Write it as Beeline takes it, such as jdbc:hive2://hive.example.com:10000/default, or `sandbox` or `sandbox-spark`.";

export type SandboxEngine = "hive" | "spark";

/** The sandbox engine that a URL names, or undefined for the URL of a real server. */
export const sandboxEngineOf = (url: string | undefined): SandboxEngine | undefined =>
  url === "sandbox" ? "hive" : url === "sandbox-spark" ? "spark" : undefined;

const partsOf = (url = ""): Record<string, string> | undefined => SHAPE.exec(url.trim())?.groups;

/** The database and variables with which a session starts. Never throws: a wrong URL is reported on connecting. */
export function sessionStart(url: string | undefined): { database: string; urlVars: Record<string, string> } {
  const parts = partsOf(url);
  const database = DATABASE.exec(parts?.database ?? "")?.[0].toLowerCase() || "default";
  return { database, urlVars: decodedPairsOf(parts?.variables) };
}

/** No message quotes the URL, since it may hold a password. */
export function parseHiveUrl(url: string): HiveUrl {
  const parts = partsOf(url);
  if (!parts) {
    const advice = /^\s*["']/.test(url) ? "Take away the quotes round it." : EXAMPLE;
    throw new CheckError("config", `The Hive URL does not start with jdbc:hive2://. ${advice}`);
  }
  refuseTypos(parts);
  const { options, headers, settings } = readOptions(decodedPairsOf(parts.options), decodedPairsOf(parts.settings));
  const defaultPort = options.serviceDiscoveryMode === "zookeeper" ? 2181 : 10000;
  const addresses = (parts.authority ?? "").split(",").map((address) => parseAddress(address, defaultPort));
  if (!addresses.every((address) => address !== undefined))
    throw new CheckError("config", `The Hive URL must name a host and port, or several with commas. ${EXAMPLE}`);
  const { user, password } = options;
  return { addresses, options, user, password, headers, settings };
}

/** Refuses typing mistakes that could swallow an `ssl=true`, and so have the password sent unencrypted. */
function refuseTypos({ database = "", options = "", settings = "", variables = "" }: Record<string, string>): void {
  if (!DATABASE.test(database)) {
    const advice = "Put `;` before each option, and leave out quotes and Beeline's flags.";
    throw new CheckError("config", `What follows the Hive URL's port is not a database's name. ${advice}`);
  }
  if (`${options};${settings};${variables}`.split(";").some((option) => option && !option.includes("="))) {
    const advice = `Write each as name=value. ${PASSWORD_ADVICE}`;
    throw new CheckError("config", `One of the Hive URL's options has no value. ${advice}`);
  }
  const names = (list: string): string[] => [...new Set(list.split(";"))].map((pair) => pair.replace(/=.*/s, ""));
  refuseMisplaced(names(options), names(`${settings};${variables}`));
}

export function parseAddress(text: string, defaultPort: number): Address | undefined {
  const parts = ADDRESS.exec(text.trim())?.groups;
  const port = Number(parts?.port ?? defaultPort);
  return parts && port <= 65535 ? { host: parts.ipv6 ?? parts.name ?? "", port } : undefined;
}

export function pairsOf(list = ""): Record<string, string> {
  const pairs = list.split(";").filter(Boolean);
  return Object.fromEntries(pairs.map((pair) => [pair.replace(/=.*/s, ""), pair.replace(/^[^=]*=?/, "")]));
}

/** Beeline reads the URL as a URI, so `%40` is `@`. */
function decodedPairsOf(list?: string): Record<string, string> {
  return Object.fromEntries(Object.entries(pairsOf(list)).map(([name, value]) => [name, percentDecoded(value)]));
}

/** One HiveServer2, with the transport and the kind of sign-in to use for it. */
export type Endpoint = Address & {
  transport: "binary" | "http";
  httpPath: string;
  tls: boolean;
  signIn: { kind: "none" | "password" } | { kind: "kerberos"; service: string };
};
