// Types for the parts of the Jinja library that are used. Its own declarations do not resolve under `nodenext`.
import * as jinja from "@huggingface/jinja";

export type Token = { type: string; value: string };
export type Node = {
  type: string;
  value?: unknown;
  computed?: boolean;
  operator?: { value: string };
  args?: Node[];
} & {
  [part in "object" | "property" | "callee" | "operand" | "filter" | "test" | "left" | "right"]?: Node;
};
export type Value = { type: string; value: unknown; builtins: Map<string, Value> };
export type Method = (args: Value[], scope: Environment) => Value;
export type Arguments = [positional: Value[], keywords: Map<string, Value>];
export type Environment = { set(name: string, value: unknown): Value; lookupVariable(name: string): Value };

export const tokenize: (template: string) => Token[] = jinja.tokenize;
export const parse: (tokens: Token[]) => Node = jinja.parse;
export const Environment: new () => Environment = jinja.Environment;
export const Interpreter: new (
  globals: Environment,
) => {
  run(program: Node): Value;
  evaluate(node: Node | undefined, scope: Environment): Value;
  evaluateArguments(nodes: Node[], scope: Environment): Arguments;
  evaluateMemberExpression(node: Node, scope: Environment): Value;
  evaluateSliceExpression(subject: Value, slice: Node, scope: Environment): Value;
  applyFilter(subject: Value, filter: Node, scope: Environment): Value;
  bindMacroArguments(name: string, parameters: Node[], ...rest: unknown[]): void;
  renderBlock(statements: Node[], scope: Environment): string;
} = jinja.Interpreter;
