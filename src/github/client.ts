import { getOctokit } from "@actions/github";
import { retry } from "@octokit/plugin-retry";
import { throttling } from "@octokit/plugin-throttling";

export type Octokit = ReturnType<typeof getOctokit>;
export type ApiError = Error & {
  status?: number;
  request?: { method: string };
  response?: { headers: Record<string, string | undefined> };
};

/** The time for all API calls. It covers one secondary rate limit, which by default lasts a minute. */
export const TOTAL_MS = 90_000;
const REQUEST_MS = 20_000;
const RETRIES = 3;
/** The retry plugin waits 1, 4 and 9 seconds. */
const LONGEST_BACKOFF_MS = 9000;
/** 403 and 429 are not retried here: the throttling plugin handles rate limits, and waits as long as GitHub asks. */
const NOT_RETRIED = [400, 401, 403, 404, 410, 422, 429, 451];

export function isRateLimit({ status, message, response }: ApiError): boolean {
  const { "retry-after": wait, "x-ratelimit-remaining": remaining } = response?.headers ?? {};
  const isMarked = wait !== undefined || remaining === "0" || /rate limit|abuse detection/i.test(message);
  return status === 429 || (status === 403 && isMarked);
}

/** A client that retries server errors and waits out rate limits, and whose every request ends by `deadline`. */
export function githubClient(token: string, deadline: number): Octokit {
  const timeLeft = (): number => Math.max(0, deadline - Date.now());
  const mayWait = (seconds: number, _request: unknown, _client: unknown, retries: number): boolean =>
    retries < RETRIES && seconds * 1000 < timeLeft();
  const options = {
    retry: { doNotRetry: NOT_RETRIED },
    throttle: { onRateLimit: mayWait, onSecondaryRateLimit: mayWait },
  };
  // This plugin is passed first, which puts its hooks inside the retry loop, so that they run for every attempt.
  const eachAttempt: Parameters<typeof getOctokit>[2] = ({ hook }) => {
    hook.before("request", ({ request }) => {
      request.signal = AbortSignal.timeout(Math.min(REQUEST_MS, timeLeft()));
    });
    hook.error("request", (error, { method, request }) => {
      // A POST that failed may still have been carried out, so only its caller can know whether to repeat it.
      request.retries = method === "POST" || timeLeft() < LONGEST_BACKOFF_MS ? 0 : RETRIES;
      throw namedIfSecondary(error as ApiError);
    });
  };
  return getOctokit(token, options, eachAttempt, retry, throttling);
}

/** The throttling plugin detects a secondary rate limit by its wording, so this adds the words if they are missing. */
function namedIfSecondary(error: ApiError): ApiError {
  const isPrimary = error.response?.headers["x-ratelimit-remaining"] === "0";
  if (isRateLimit(error) && !isPrimary && !/secondary rate/i.test(error.message)) {
    error.message += " (a secondary rate limit)";
  }
  return error;
}
