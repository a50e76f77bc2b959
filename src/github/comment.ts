import { info, warning } from "@actions/core";
import { context } from "@actions/github";
import pRetry from "p-retry";
import { markdownReport } from "../report/markdown.js";
import type { Result } from "../rules/result.js";
import { type ApiError, connect, isRateLimit, type Octokit, TOTAL_MS } from "./client.js";
import { links, type PullRequest } from "./event.js";
import { needsComment } from "./needs-comment.js";

/** GitHub refuses more than 65,536 characters. */
const MOST_BYTES = 64_000;
const MOST_SECTIONS = 5;

/** `key` tells the comments of several writegate steps on one pull request apart. */
export type CommentOptions = { token: string; key: string };

type Thread = { octokit: Octokit; pull: PullRequest; marker: string };
type Comment = { id: number; body?: string; user: { login: string; type: string } | null };

/** The verdict is the exit code, so a comment that cannot be written is only a warning. */
export async function keepComment(result: Result, pull: PullRequest, { token, key }: CommentOptions): Promise<void> {
  const deadline = Date.now() + TOTAL_MS;
  const marker = `<!-- writegate:${encodeURIComponent(key).slice(0, 500)} -->`;
  try {
    const thread = { octokit: connect(token, deadline), pull, marker };
    // After a POST that got no clear answer, all starts again by looking for the comment that it may have made.
    await pRetry((attempt) => writeComment(result, thread, attempt > 1), {
      retries: 3,
      shouldRetry: ({ request, status = 0 }: ApiError) =>
        request?.method === "POST" && status >= 500 && Date.now() < deadline,
    });
  } catch (error) {
    const cause = (error as Error).message.slice(0, 200).replace(/\.$/, "");
    warning(
      `The comment was not written: ${cause}. ${adviceOn(error as ApiError, pull)} The job summary has the report.`,
    );
  }
}

const isRefusal = (error: ApiError): boolean => [401, 403, 404].includes(error.status ?? 0) && !isRateLimit(error);

function adviceOn(error: ApiError, { isFork }: PullRequest): string {
  if (isRateLimit(error)) return "GitHub's rate limit did not lift in time. Run the job again later.";
  if (!isRefusal(error)) return "Run the job again to write it.";
  return isFork
    ? "Pull requests from forks get a read-only token."
    : "Give the job the permission `pull-requests: write`. Dependabot's pull requests get a read-only token.";
}

async function writeComment(result: Result, thread: Thread, isRepeat: boolean): Promise<void> {
  const { octokit, pull, marker } = thread;
  const own = await ownComments(thread);
  if (own?.length === 0 && !needsComment(result)) return;

  const { data: current } = await octokit.rest.pulls.get({ ...context.repo, pull_number: pull.number });
  if (current.head.sha !== pull.headSha) {
    info("The pull request has a newer commit, so the comment is left to that commit's run.");
    return;
  }
  const body = `${marker}\n${markdownReport(result, { links: links(), maxBytes: MOST_BYTES, maxSections: MOST_SECTIONS })}`;
  if (own?.length) return keepFirst(octokit, own, body);
  const { data: made } = await octokit.rest.issues.createComment({ ...context.repo, issue_number: pull.number, body });
  if (own && !isRepeat) return;
  // The new comment shows whose token this is, and an earlier POST may have landed late.
  await keepFirst(octokit, writtenBy(made.user?.login, await markedComments(thread)), body);
}

/** Two runs at once may each have made one. */
async function keepFirst({ rest: { issues } }: Octokit, [first, ...others]: Comment[], body: string): Promise<void> {
  if (first && first.body !== body) await issues.updateComment({ ...context.repo, comment_id: first.id, body });
  for (const { id } of others) {
    await issues.deleteComment({ ...context.repo, comment_id: id }).catch((error: ApiError) => {
      if (error.status !== 404) throw error;
    });
  }
}

async function markedComments({ octokit, pull, marker }: Thread): Promise<Comment[]> {
  const page = { ...context.repo, issue_number: pull.number, per_page: 100 };
  const all = await octokit.paginate(octokit.rest.issues.listComments, page);
  return all.filter(({ body }) => body?.startsWith(marker));
}

const writtenBy = (login: string | undefined, comments: Comment[]): Comment[] =>
  comments.filter(({ user }) => user?.login === login);

/** Anyone can paste the marker, so the author has to match too. Nothing is returned if GitHub cannot say who we are. */
async function ownComments(thread: Thread): Promise<Comment[] | undefined> {
  const marked = await markedComments(thread);
  if (marked.length === 0) return [];
  try {
    return writtenBy((await thread.octokit.rest.users.getAuthenticated()).data.login, marked);
  } catch (error) {
    // Only a person's token may ask whose it is. A workflow's or an app's writes as a bot.
    const byBots = marked.filter(({ user }) => user?.type === "Bot");
    return isRefusal(error as ApiError) || byBots.length === marked.length ? byBots : undefined;
  }
}
