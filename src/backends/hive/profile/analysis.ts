// Compiles a script on the replica. Taking a profile and using one both do, so that they name each expression alike.
import type { Program } from "../../../model/script.js";
import type { TableName } from "../../../model/statement.js";
import type { SampleHints, Variant } from "../../../model/variant.js";
import type { Cluster } from "../../live/connection/cluster.js";
import { runTrial } from "../../live/statements/run-trial.js";
import { Workspace } from "../../live/workspace/workspace.js";
import type { Source } from "../plan/expression.js";
import type { OutputFlow } from "../plan/lineage.js";
import { tableOf } from "../plan/plan.js";
import { type AnalysedWrite, ScriptAnalysis } from "../sampler/script-analysis.js";
import { type Reading, readingsOf } from "./reading.js";

export type Script = {
  steps: (AnalysedWrite & { flows: Map<string, OutputFlow[]> })[];
  sources: Source[];
  readings: Reading[];
};

/** Made-up rows always follow the plan's own keys, so the config's hints for a sample do not apply. */
const NO_HINTS: SampleHints = {};

export async function analyseScript(
  programs: Program[],
  { schema, allow }: Variant,
  cluster: Cluster,
): Promise<Script> {
  const analysis = new ScriptAnalysis(cluster);
  await runTrial(programs, new Workspace(cluster, schema, allow), analysis);
  const flows = analysis.flows(NO_HINTS);
  const steps = analysis.steps.map((step, at) => ({ ...step, flows: flows[at] ?? new Map() }));
  const readings = readingsOf(
    flows.flatMap((byTarget) => [...byTarget.values()]),
    NO_HINTS,
  );
  return { steps, sources: steps.flatMap(({ sources }) => [...sources.values()]), readings };
}

/** The tables, scratch tables too, of which a statement would read no partition at all. */
export const readWithNoPartition = ({ plan, sources }: AnalysedWrite): TableName[] =>
  plan.operators.flatMap((operator) => tableOf(operator) ?? []).filter((name) => !sources.has(name));
