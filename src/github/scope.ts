import { context } from "@actions/github";
import { CheckError } from "../errors.js";
import { askGit, type BaseCommit, commitOf, git, isShallow } from "../jobs/git/git.js";
import { quoted } from "../words.js";
import { type PullRequest, pullRequest } from "./event.js";

/** What an event asks to check: every job, or only the jobs that changed since `base`. */
type CheckScope = { all?: boolean; base?: (root: string) => BaseCommit };

const FETCH = ["fetch", "--quiet", "--no-tags", "--no-recurse-submodules"];

/** Works out what to check from the workflow's event. Changes come from git, since the API truncates file lists. */
export function scopeOfEvent(): CheckScope {
  const { all, base } = scopeOfTrigger();
  return { all, base: base && ((root) => ({ ...base(root), fetchInto })) };
}

/** Fetches the base's commit of a submodule. `actions/checkout` omits it, so every file there would look new. */
function fetchInto(submodule: string, commit: string): void {
  askGit(submodule, [...FETCH, ...(isShallow(submodule) ? ["--depth=1"] : []), "--", "origin", commit]);
}

function scopeOfTrigger(): CheckScope {
  const { eventName, payload } = context;
  const pull = pullRequest();
  if (pull && eventName === "pull_request_target" && pull.isFork) {
    const danger =
      "writegate runs a pull request's SQL, and `pull_request_target` would give a fork's the repository's secrets.";
    throw new CheckError("refused", `${danger} Trigger the workflow with \`pull_request\`.`);
  }
  if (pull && (eventName === "pull_request" || eventName === "pull_request_target")) {
    return { base: (root) => ({ name: pull.baseRef, commit: baseOfPull(root, pull) }) };
  }
  if (eventName === "merge_group") {
    const { base_ref: ref = "base", base_sha: sha } = payload.merge_group ?? {};
    return { base: (root) => ({ name: ref.replace("refs/heads/", ""), commit: fetched(root, sha) }) };
  }
  if (eventName === "push") return { base: baseOfPush };
  if (eventName === "schedule" || eventName === "workflow_dispatch") return { all: true };
  const events = "`pull_request`, `merge_group`, `push`, `schedule` or `workflow_dispatch`";
  const advice = `Trigger the workflow with ${events}.`;
  throw new CheckError("config", `The event ${quoted(String(eventName))} does not say what to check. ${advice}`);
}

/** Prefers the test merge's first parent. The event's `base.sha` can be older, and would add others' changes. */
function baseOfPull(root: string, { headSha, baseSha }: PullRequest): string {
  const head = commitOf(root, "HEAD");
  // In a shallow clone `HEAD^1` does not resolve, so the parents are read from the commit object itself.
  const [header = ""] = git(root, ["cat-file", "commit", "HEAD"]).toString().split("\n\n");
  const [first, second] = Array.from(header.matchAll(/^parent (\w+)$/gm), (match) => match[1]);
  const isEventsMerge = context.eventName === "pull_request" && head === context.sha && head !== headSha;
  if (first && second && (second === headSha || isEventsMerge)) return fetched(root, first);
  if (askGit(root, ["merge-base", "--is-ancestor", headSha, "HEAD"]) !== undefined) return forkPoint(root, baseSha);
  const advice = "Trigger the workflow with `pull_request`, and run `actions/checkout` without `ref`.";
  throw new CheckError("config", `The checkout does not hold the pull request's changes. ${advice}`);
}

/** A pushed branch is compared with the default branch, so that a second push cannot hide what the first broke. */
function baseOfPush(root: string): BaseCommit {
  const name = context.payload.repository?.default_branch ?? "main";
  const ref = `refs/heads/${name}`;
  return { name, commit: context.ref === ref ? fetched(root, context.payload.before) : forkPoint(root, ref) };
}

function fetched(root: string, sha: string): string {
  return commitOf(root, String(sha)) ?? fetch(root, isShallow(root) ? ["--depth=1"] : [], [sha]);
}

function forkPoint(root: string, base: string): string {
  const tip = isShallow(root)
    ? fetch(root, ["--unshallow"], [base, commitOf(root, "HEAD") ?? "HEAD"])
    : (commitOf(root, base.replace("refs/heads/", "refs/remotes/origin/")) ?? fetch(root, [], [base]));
  const commit = askGit(root, ["merge-base", tip, "HEAD"]);
  if (!commit) throw new CheckError("config", "The change has no commit in common with its base. Rebase it.");
  return commit;
}

/** Fetches `refs` from origin, and returns the commit of the first of them. */
function fetch(root: string, options: string[], refs: string[]): string {
  try {
    git(root, [...FETCH, ...options, "--", "origin", ...refs]);
    return git(root, ["rev-parse", "FETCH_HEAD^{commit}"]).toString().trim();
  } catch (error) {
    const advice = "Give `actions/checkout` `fetch-depth: 0`.";
    throw new CheckError("config", `The base commit is not in the checkout. ${advice} ${(error as Error).message}`);
  }
}
