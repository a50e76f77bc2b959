// Describes the steps that decide which rows a script writes, and under which keys, whatever it does to arrange them.
import { digestOf } from "../../../digest.js";
import { listItems } from "../plan/expression.js";
import { type Operator, SCAN, SHUFFLE, SINK, tableOf } from "../plan/plan.js";
import type { AnalysedWrite } from "../sampler/script-analysis.js";

/** A string literal, or a name that may be a column of the operator's input. */
const NAME = /'[^']*'|(?:(?:KEY|VALUE)\.)?[A-Za-z_][\w:]*(?:\._col\d+)?/g;
const SCRATCH_PREFIX = /^\w+\.wg_[\da-f]+_\d+_/;

/** Equal for two scripts that differ only in their shuffles, their settings, or the columns that they merely write. */
export function rowStepsOf(steps: AnalysedWrite[]): string {
  const described = steps.flatMap(({ plan, sources }, at) => {
    const meanings = new Meanings(at);
    const read = [...sources].map(([name, { partitions }]) => `${name} ${partitions.toSorted().join(" ")}`);
    return [...read, ...plan.operators.flatMap((operator) => meanings.stepsOf(operator))];
  });
  // A later statement may filter by any column that an earlier one wrote.
  const earlier = steps
    .slice(0, -1)
    .flatMap(({ plan }, at) => plan.operators.flatMap((one) => new Meanings(at).written(one)));
  return digestOf([[...new Set(described)].sort(), earlier.sort()], 16);
}

/** Says what the numbered columns of a plan stand for, as digests of their expressions over the sources. */
class Meanings {
  private readonly known = new Map<Operator, Map<string, string>>();

  constructor(private readonly statement: number) {}

  stepsOf(operator: Operator): string[] {
    const { type, details, parents } = operator;
    const own = (text?: string): string[] => listItems(text).map((item) => this.inputOf(parents, item));
    const step = (...parts: unknown[]): string[] => [JSON.stringify([this.statement, ...parts])];
    if (type === "Filter Operator") return step(own(details["predicate:"]));
    if (type === "Group By Operator") return step(own(details["keys:"]).sort(), details["grouping sets:"]);
    if (/^(?:UDTF|Transform) Operator$/.test(type))
      return step(
        details["function name:"],
        details["command:"],
        parents.flatMap((parent) => [...this.outputsOf(parent).values()]),
      );
    if (/^(?:Merge )?Join Operator$/.test(type)) {
      const keys = parents.map((side) =>
        listItems(side.details["key expressions:"]).map((key) => this.inputOf(side.parents, key)),
      );
      const residual = this.inputOf([operator], details["residual filter predicates:"] ?? "");
      return step(details["condition map:"], keys.sort(), details["filter predicates:"], residual);
    }
    const keys = details["table:"]?.["properties:"]?.partition_columns?.split("/").length ?? 0;
    return type === SINK && keys > 0
      ? step(this.written(operator).slice(details["table:"]["properties:"].columns?.split(",").length))
      : [];
  }

  written(operator: Operator): string[] {
    return operator.type === SINK ? [...this.outputsOf(operator).values()] : [];
  }

  private inputOf(parents: Operator[], text: string): string {
    const meaningOf = (name: string): string =>
      parents.map((parent) => this.outputsOf(parent).get(name)).find(Boolean) ?? name;
    const meaning = text.replace(NAME, meaningOf);
    // A digest keeps an expression short that uses another many times over.
    return /^\w+$/.test(meaning) ? meaning : `x${digestOf(meaning, 16)}`;
  }

  private outputsOf(operator: Operator): Map<string, string> {
    const outputs = this.known.get(operator) ?? new Map(this.derive(operator));
    this.known.set(operator, outputs);
    return outputs;
  }

  private derive(operator: Operator): [name: string, meaning: string][] {
    const { type, details, parents } = operator;
    const names: string[] = details["outputColumnNames:"] ?? [];
    const named = (texts: string[]) =>
      texts.map((text, at): [string, string] => [names[at] ?? "", this.inputOf(parents, text)]);
    const passed = parents.flatMap((parent) => [...this.outputsOf(parent)]);
    const table = type === SCAN && tableOf(operator)?.replace(SCRATCH_PREFIX, "");
    if (table)
      return (details["columns:"] ?? []).map((column: string) => [column, `x${digestOf([table, column], 16)}`]);
    if (type === "Select Operator" && details["expressions:"]) return named(listItems(details["expressions:"]));
    if (type === "Group By Operator")
      return named([...listItems(details["keys:"]), ...(details["aggregations:"] ?? [])]);
    if (type === SHUFFLE || details["columnExprMap:"])
      return Object.entries<string>(details["columnExprMap:"] ?? {}).map(([name, text]) => {
        const [, tag, rest = text] = /^(\d+):(.*)$/s.exec(text) ?? [];
        return [
          name,
          this.inputOf(tag ? parents.filter((side) => String(side.details["tag:"]) === tag) : parents, rest),
        ];
      });
    if (type !== "PTF Operator") return passed;
    const window = details["Function definitions:"]?.at(-1)?.["Windowing table definition"] ?? {};
    const meaning = this.inputOf(parents, JSON.stringify({ ...window, "output shape:": undefined }));
    return [
      ...passed,
      ...(JSON.stringify(window).match(/\w+_window_\d+/g) ?? []).map((name): [string, string] => [
        name,
        meaning + name,
      ]),
    ];
  }
}
