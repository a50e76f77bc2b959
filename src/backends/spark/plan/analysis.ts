// What Spark's plan says of a statement before it runs.

import { refusalOf } from "../../../cluster/thrift/refusals.js";
import type { Lister } from "../../../model/files.js";
import { numberOf, type Settings } from "../../../model/settings.js";
import { total } from "../../../numbers.js";
import { analyse } from "../../../sql/parse.js";
import type { Session } from "../../live/dialect.js";
import { unknownSize } from "../../live/method/input-limits.js";
import type { WriteStep } from "../../live/method/method.js";
import { withSettings } from "../../live/settings.js";
import { BROADCAST_SIZE, READABLE_PLAN } from "../tasks.js";
import { bytesOf, sourceQueries } from "./input-size.js";
import { type Node, nodesIn, otherSourcesIn, parseSparkPlan, scansIn } from "./plan.js";

/** `unsampledBytes` are the part of `bytes` that comes from no table, and so cannot be thinned. */
export type WriteAnalysis = {
  query?: Node;
  bytes: number;
  unsampledBytes: number;
  hasShuffle: boolean;
  icebergBytes?: number;
};

const SHUFFLES = /^(?:Aggregate|Window|RepartitionByExpression|RebalancePartitions)$/;

export async function analyseWrite(
  { session, statement }: WriteStep,
  sql: string,
  settings: Settings,
  files: Lister,
): Promise<WriteAnalysis> {
  // Spark optimizes the query of a CTAS only when it runs it.
  const text = statement.form === "create-table" ? sql.slice(analyse(sql, statement.database).notes.queryAt) : sql;
  const { root, plans } = await withSettings(session, settings, READABLE_PLAN, async () => {
    const root = await planOf(session, text);
    const hidesQuery = (node: Node): boolean =>
      node.kind.endsWith("Command") || (node === root && statement.form !== "create-table");
    if (!otherSourcesIn(root).some(hidesQuery)) return { root, plans: [root] };
    const plans: Node[] = [];
    for (const source of sourceQueries(text, statement.database)) plans.push(await planOf(session, source));
    return { root, plans };
  });
  const query = statement.form === "insert" ? (root.children.length === 1 ? root.children[0] : undefined) : root;
  const scans = plans.flatMap(scansIn);
  for (const scan of scans) scan.bytes ??= await bytesOf(session, scan.table, files);
  const others = plans.flatMap(otherSourcesIn);
  const unknown = others.find(({ bytes }) => bytes === undefined);
  if (unknown) throw unknownSize(`Spark's plan has a source, ${unknown.kind}, with no statistics`);
  const unsampledBytes = total(others.map(({ bytes = 0 }) => bytes));
  const nodes = nodesIn(root);
  const isShuffle = ({ kind, text }: Node): boolean =>
    SHUFFLES.test(kind) || (/^(?:Sort|Repartition)$/.test(kind) && text.endsWith("true"));
  const joinsLarge = scans.filter(({ bytes = 0 }) => bytes > numberOf(settings, BROADCAST_SIZE)).length > 1;
  const rebalance = root.text.includes("IcebergWrite")
    ? nodes.find(({ kind }) => kind === "RebalancePartitions")
    : undefined;
  return {
    query,
    bytes: total(scans.map(({ bytes = 0 }) => bytes)) + unsampledBytes,
    unsampledBytes,
    hasShuffle: nodes.some(isShuffle) || (joinsLarge && nodes.some(({ kind }) => kind === "Join")),
    icebergBytes: Number(/, (\d+)$/.exec(rebalance?.text ?? "")?.[1]) || undefined,
  };
}

async function planOf(session: Session, sql: string): Promise<Node> {
  const explained = (await session.run(`EXPLAIN COST ${sql}`)).rows[0]?.[0] ?? "";
  // Spark gives the error of a statement that does not compile in place of its plan.
  if (/^(?:\S+Exception|Error occurred)/.test(explained)) throw refusalOf("run", explained);
  const root = parseSparkPlan(explained);
  if (!root) throw unknownSize("Spark gave no plan for it");
  return root;
}
