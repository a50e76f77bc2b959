import { type PartitionValue, plainVars, standInFor } from "../changes/partition-vars.js";
import type { Variant } from "../changes/selection.js";
import type { Dialect } from "../cluster/session.js";
import { CheckError } from "../errors.js";
import { analyse } from "../script/parse.js";
import { readScript } from "../script/read-script.js";
import type { Script } from "../script/source.js";
import type { Program } from "./trial.js";

const wantedBy = new WeakMap<Variant, string[]>();

const scriptOf = (variant: Variant, partitionValue: PartitionValue): Script =>
  readScript({ ...variant, vars: plainVars(variant.vars, partitionValue) });

/** The `database.table.column` of each `partitionOf` variable that it uses. Found once, since every trial asks. */
export function partitionsWanted(variant: Variant): string[] {
  const wanted = wantedBy.get(variant) ?? partitionsUsed(variant);
  wantedBy.set(variant, wanted);
  return wanted;
}

/** A variable is unused if the job reads the same without it. */
function partitionsUsed(variant: Variant): string[] {
  const paths = Object.values(variant.vars).flatMap((value) => (typeof value === "string" ? [] : value.partitionOf));
  const textWithout = (left?: string): string | undefined => {
    const { sessions, problems } = scriptOf(variant, (path) => (path === left ? undefined : standInFor(path)));
    return problems.length > 0 ? undefined : JSON.stringify(sessions.map((session) => session.map(({ text }) => text)));
  };
  const whole = paths.length > 0 ? textWithout() : undefined;
  return [...new Set(paths)].filter((path) => whole === undefined || textWithout(path) !== whole);
}

/** The statements of a variant. Throws if anything in it is refused or missing. */
export function programOf(path: string, variant: Variant, partitionValue: PartitionValue): Program {
  const { sessions, clients = [], launchSettings, paths, problems } = scriptOf(variant, partitionValue);
  const [first] = problems;
  if (first) throw new CheckError(first.code, problems.map(({ reason }) => reason).join("\n"), first.line);
  return { path, sessions, clients, launchSettings, paths };
}

/** One engine's files say nothing of another's. Beeline can be a client of either. */
export function requireDialect(programs: Program[], dialect: Dialect): void {
  const [other, own, client] =
    dialect === "hive" ? (["Spark", "Hive", "spark-sql"] as const) : (["Hive", "Spark", "hive"] as const);
  const advice = `Check it with a config whose hive.url names ${other}, or waive \`not-checked\` for it.`;
  for (const { clients, sessions } of programs) {
    if (clients?.includes(client))
      throw new CheckError("refused", `It runs on ${other}, whose files ${own}'s would not predict. ${advice}`);
    for (const { text, database, line } of dialect === "hive" ? sessions.flat() : []) {
      const { sparkSyntax } = analyse(text, database).notes;
      if (sparkSyntax)
        throw new CheckError(
          "refused",
          `Line ${line}: ${sparkSyntax} is Spark's own syntax, and the server is Hive. ${advice}`,
          line || undefined,
        );
    }
  }
}
