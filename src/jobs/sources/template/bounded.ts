import { checkNesting, checkSize, LimitError, MAX_SIZE } from "../../../sql/limits.js";
import { growthOf, SLOW_STEP, STEP, walk } from "./growth.js";
import { type Arguments, type Environment, Interpreter, type Method, type Node, type Value } from "./library.js";

/** The total work that one template may cause, counted in characters. */
const BUDGET = 4 * MAX_SIZE;
const WHAT = "The expanded template";

/** The Jinja library's interpreter with limits added, so that no template can exhaust the time or the memory. */
export abstract class BoundedInterpreter extends Interpreter {
  private spent = 0;
  private depth = 0;
  /** The nodes that are the `a` of some `a.b`, each with the value that it last had. */
  private readonly holders = new WeakMap<Node, Value | undefined>();
  /** Each filter's name and subject, keyed by its argument nodes, which is all that `evaluateArguments` receives. */
  private readonly filters = new WeakMap<Node[], { name: string; subject: Value }>();

  /** Lets a subclass supply a node's value. If this returns undefined, the library evaluates the node. */
  protected abstract intercept(node: Node, scope: Environment): Value | undefined;

  override evaluate(node: Node | undefined, scope: Environment): Value {
    checkNesting(this.depth + 1, "The template");
    this.depth++;
    try {
      if (node?.object) this.holders.set(node.object, undefined);
      const result = (node && this.intercept(node, scope)) ?? super.evaluate(node, scope);
      // The `a` of `a.b` is charged only for its top level. Any other value may be printed, so is charged in full.
      if (node && this.holders.has(node)) {
        this.holders.set(node, result);
        this.chargeFor(result, STEP);
      } else walk(result, (value) => this.chargeFor(value, 0));
      return result;
    } finally {
      this.depth--;
    }
  }

  /** The library renders text, comments and blocks without calling `evaluate`, so they are charged here. */
  override renderBlock(statements: Node[], scope: Environment): string {
    this.charge((statements.length * STEP) / 2);
    const text = super.renderBlock(statements, scope);
    checkSize(text.length, WHAT);
    return text;
  }

  override bindMacroArguments(name: string, parameters: Node[], ...rest: unknown[]): void {
    this.charge(parameters.length * STEP);
    super.bindMacroArguments(name, parameters, ...rest);
  }

  override applyFilter(subject: Value, filter: Node, scope: Environment): Value {
    if (filter.args) this.filters.set(filter.args, { name: String(filter.callee?.value), subject });
    if (typeof subject.value === "string") this.charge(SLOW_STEP);
    const result = super.applyFilter(subject, filter, scope);
    if (typeof result?.value === "string") checkSize(result.value.length, WHAT);
    return result;
  }

  override evaluateArguments(nodes: Node[], scope: Environment): Arguments {
    const filter = this.filters.get(nodes);
    const [positional, keywords] = super.evaluateArguments(nodes, scope);
    if (filter) this.chargeAhead(filter.name, filter.subject, [...positional, ...keywords.values()]);
    return [positional, keywords];
  }

  override evaluateMemberExpression(node: Node, scope: Environment): Value {
    const member = super.evaluateMemberExpression(node, scope);
    const subject = node.object && this.holders.get(node.object);
    if (typeof subject?.value !== "string") return member;
    this.charge(SLOW_STEP);
    if (member.type !== "FunctionValue") return member;
    const name = ["replace", "split"].find((method) => subject.builtins.get(method) === member) ?? "";
    const value: Method = (args, caller) => {
      this.charge((subject.value as string).length);
      this.chargeAhead(name, subject, args);
      return (member.value as Method)(args, caller);
    };
    return Object.assign(Object.create(member), { value });
  }

  override evaluateSliceExpression(subject: Value, slice: Node, scope: Environment): Value {
    this.chargeAhead("slice", subject, []);
    return super.evaluateSliceExpression(subject, slice, scope);
  }

  private chargeAhead(name: string, subject: Value, args: Value[]): void {
    const growth = growthOf(name, subject, args);
    checkSize(growth, WHAT);
    this.charge(growth);
  }

  private chargeFor({ value }: Value, perItem: number): void {
    let size = 0;
    if (typeof value === "string") size = value.length;
    else if (Array.isArray(value)) size = value.length * perItem;
    else if (value instanceof Map) for (const key of value.keys()) size += perItem || key.length;
    if (typeof value === "string") checkSize(size, WHAT);
    this.charge(STEP + size);
  }

  protected charge(characters: number): void {
    this.spent += characters;
    if (this.spent > BUDGET) {
      throw new LimitError(`${WHAT} is over the limit of 5 MiB or a million steps. Split it into smaller jobs.`);
    }
  }
}
