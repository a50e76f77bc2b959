import { whitelistAdvice } from "../../../cluster/thrift/refusals.js";
import { CheckError } from "../../../errors.js";
import type { Target } from "../../live/method/method.js";
import { engineOf } from "../tasks/index.js";
import type { Splitting } from "./splitting.js";
import { areFarApart, type Staging } from "./tasks.js";

export function unprojectable(cause: string): CheckError {
  return new CheckError("unprojectable", `${cause}. Raise sample.wholeUpTo for this job, so that it is run whole.`);
}

/** Refuses the writes of which a sample would give a wrong picture. */
export function requireProjectable({ directory, name }: Target, { production, inputs }: Staging): void {
  // Rows are counted through a table, and a directory's holder can read only text.
  if (directory && production.some(({ outputFormat }) => !/Text/.test(outputFormat)))
    throw unprojectable(`Only text files can be projected for a directory such as ${name}`);
  if (production.some(({ task }) => task.isConditional))
    throw unprojectable("Hive chooses its last join while it runs, by sizes that a sample does not have");
  const lost = production.find(
    ({ task, table = "" }) => task.kind === "map" && inputs.get(table)?.keepsMappers === false,
  );
  if (lost)
    throw unprojectable(`The mappers of ${lost.table} write its files, and its sample could not keep them apart`);
}

/** With no say in the splits, a trial counts only if it gets about the right mappers by itself. */
export function requireMappers({ production, inputs, settings }: Staging, { refused }: Splitting): void {
  if (refused.length === 0) return;
  const mappers = (sizes: number[]): number => engineOf(settings).mappers(sizes, settings);
  const isOff = ({ task, table = "" }: Staging["production"][number]): boolean => {
    const input = inputs.get(table);
    return task.kind === "map" && (!input || areFarApart(mappers(input.trial), mappers(input.production)));
  };
  if (!production.some(isOff)) return;
  const cause = "Its mappers write its files, and the server lets no session give a sample as many as production has.";
  throw new CheckError("unprojectable", `${cause} ${whitelistAdvice(refused)}`);
}
