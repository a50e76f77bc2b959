import { CheckError } from "../../errors.js";
import { quoted } from "../../words.js";
import { DeniedError, StatementError } from "../session.js";
import { summarise } from "./replies.js";

const SETTING = /Cannot modify (\S+) at runtime\. It is (not in list|in the list)/;
const LOST = /Invalid (?:Session|Operation)Handle/;
const OUTAGE = /\b(?:TTransport|Connect|Standby|SafeMode|SocketTimeout)Exception\b|Could not connect to meta store/;
/** Spark reports compile errors only after a statement has started, so they are recognised by their class. */
const SPARK_COMPILES = /org\.apache\.spark\.sql\.[\w.]*(?:Analysis|Parse)Exception/;
const NO_MANAGER = /\[Error 10265\]/;
const RIGHTS = /HiveAccessControlException|AuthorizationException|Permission denied:/;
const NEED = /\[([A-Z ,_]+)\] on Object \[type=\w+, name=([^,\]]+)/g;
const WORDS: Record<string, string> = { "OBJECT OWNERSHIP": "ownership", "ADMIN PRIVILEGE": "the admin role" };

/** Turns the server's error message into an error that tells a missing right or an outage from a fault in the SQL. */
export function refusalOf(phase: StatementError["phase"], reply?: string): CheckError {
  const message = reply || "Hive gave no reason";
  if (LOST.test(message))
    return new CheckError("connection", "HiveServer2 has lost the session, as after a restart. Run the check again.");
  if (OUTAGE.test(message)) {
    const advice = "Check the metastore and HDFS, and run the check again.";
    return new CheckError("connection", `HiveServer2 could not reach a service: ${summarise(message)} ${advice}`);
  }
  const [, key, list] = SETTING.exec(message) ?? [];
  if (key) {
    const advice = list === "not in list" ? whitelistAdvice([key]) : "It is on hive.conf.restricted.list.";
    return new DeniedError(`The server lets no session set ${key}. ${advice}`);
  }
  if (NO_MANAGER.test(message)) {
    const advice = "Set hive.txn.manager to org.apache.hadoop.hive.ql.lockmgr.DbTxnManager.";
    return new StatementError(phase, `This session's transaction manager cannot use a transactional table. ${advice}`);
  }
  if (!RIGHTS.test(message))
    return new StatementError(SPARK_COMPILES.test(message) ? "compile" : phase, summarise(message));
  const line = message.split("\n").find((text) => RIGHTS.test(text)) ?? "";
  const needs = [...line.replace(/ with grant/g, " WITH GRANT OPTION").matchAll(NEED)].map(
    ([, rights = "", object]) => `${WORDS[rights] ?? rights} on ${object}`,
  );
  const cause = needs.length > 0 ? `The account lacks ${needs.join(" and ")}.` : summarise(line);
  return new DeniedError(`${cause} Have it granted: docs/account.md shows how.`);
}

export const WHITELIST = "hive.security.authorization.sqlstd.confwhitelist";

export function whitelistAdvice(keys: string[]): string {
  const entries = keys.map((key) => key.replaceAll(".", "\\.").replace("*", ".*")).join("|");
  return `Have ${quoted(entries)} added to ${WHITELIST}.append on HiveServer2.`;
}
