import type { MappedText } from "../../../sql/traced.js";
import type { ShellVariables, Values } from "./variables.js";

/** `expected` is the way that the wrapper goes when its clients succeed, and `on-failure` the other way from there. */
export type Likelihood = "expected" | "possible" | "on-failure";

/** One way at a fork that could not be decided. Two arms of one fork exclude each other. */
export type Arm = { fork: object; likelihood: Likelihood };

/** An exit status. Unless it is `certain`, it holds only if the clients succeed. Undefined if nothing is known. */
export type Status = { ok: boolean; certain?: boolean } | undefined;

export const SUCCESS: Status = { ok: true };

/** What `exit`, `return`, `break` and `continue` leave. */
export type BlockKind = "shell" | "function" | "loop" | "round";

type Block = {
  kind: BlockKind;
  armsAtStart: Set<Arm>;
  /** The variables at each place where the block may have been left early. */
  exits: Values[];
  /** Whatever follows a possible early exit may not run, and so lies in these arms. */
  rest: Arm[];
  status?: Status;
};

/** How likely the command is to run that needs this status to be `wanted`. */
export function likelihoodOf(status: Status, wanted: boolean): Likelihood {
  if (!status) return "possible";
  return status.ok === wanted ? "expected" : "on-failure";
}

/** Follows every way through a wrapper at once, and knows under which conditions the current command runs. */
export class Flow {
  /** False after a jump, until the end of the block that it left. */
  isReachable = true;
  status: Status;
  private readonly entered: Arm[] = [];
  private readonly blocks: Block[] = [];

  constructor(
    private readonly variables: ShellVariables,
    private readonly charge: (work: number) => void,
  ) {}

  get arms(): Arm[] {
    const arms = [...this.blocks.flatMap(({ rest }) => rest), ...this.entered];
    this.charge(arms.length + this.blocks.length);
    return arms;
  }

  within(arm: Arm, run: () => void): void {
    this.entered.push(arm);
    run();
    this.entered.pop();
  }

  /** Reads each choice from the same variables, and merges what they leave. */
  branch(choices: [Likelihood, () => void][], place: MappedText, fork: object = {}): void {
    if (!this.isReachable) return;
    const { variables } = this;
    const [before, ends] = [variables.values, [] as Values[]];
    let status: Status;
    for (const [likelihood, run] of choices) {
      variables.values = before;
      variables.values = variables.copy();
      this.isReachable = true;
      this.within({ fork, likelihood }, run);
      if (this.isReachable) ends.push(variables.values);
      if (likelihood === "expected") status = this.status;
    }
    this.meet(ends, place, status);
  }

  /** Like `branch`, for choices of which none is more likely than another. */
  oneOf(runs: (() => void)[], place: MappedText): void {
    const choices = runs.map((run): [Likelihood, () => void] => ["possible", run]);
    this.branch(choices, place);
  }

  block(kind: BlockKind, place: MappedText, run: () => void): void {
    if (!this.isReachable) return;
    const block: Block = { kind, armsAtStart: new Set(this.arms), exits: [], rest: [] };
    this.blocks.push(block);
    run();
    this.blocks.pop();
    const ends = [...block.exits, ...(this.isReachable ? [this.variables.values] : [])];
    if (block.exits.length > 0) this.meet(ends, place, "status" in block ? block.status : this.status);
  }

  /** Nothing that `run` assigns lasts, and an `exit` ends only `run`. */
  subshell(place: MappedText, run: () => void): void {
    if (!this.isReachable) return;
    const outer = this.variables.copy();
    this.block("shell", place, run);
    this.variables.values = outer;
    this.isReachable = true;
  }

  /** Leaves the `levels`-th block of this kind. */
  jump(kind: BlockKind, status: Status, levels = 1): void {
    // No jump leaves a subshell, and only `exit` reaches past the current function.
    const isBoundary = (block: Block): boolean =>
      block.kind === "shell" || (kind !== "shell" && block.kind === "function");
    const inReach = this.blocks.slice(this.blocks.findLastIndex(isBoundary));
    const [block] = inReach.filter((candidate) => candidate.kind === kind).slice(-levels);
    if (!block) return;
    const likelihoods = this.arms.filter((arm) => !block.armsAtStart.has(arm)).map(({ likelihood }) => likelihood);
    const isExpected = likelihoods.every((likelihood) => likelihood === "expected");
    if (isExpected) block.status = status;
    // A wrapper that stops with an error has not done its job, so that is no way for its files to be left.
    if (status?.ok !== false && !likelihoods.includes("on-failure"))
      block.rest.push({ fork: {}, likelihood: isExpected ? "on-failure" : "possible" });
    block.exits.push(this.variables.copy());
    this.isReachable = false;
  }

  /** Notes that the innermost loop may end here. */
  mayLeaveLoop(): void {
    this.blocks.findLast(({ kind }) => kind === "loop")?.exits.push(this.variables.copy());
  }

  get mayHaveLeftLoop(): boolean {
    return !!this.blocks.findLast(({ kind }) => kind === "loop")?.exits.length;
  }

  private meet(ends: Values[], place: MappedText, status: Status): void {
    this.isReachable = ends.length > 0;
    if (this.isReachable) this.variables.values = this.variables.merge(ends, place);
    this.status = status && { ok: status.ok };
  }
}
