import pRetry from "p-retry";

/** Repeats a request until the server that is starting answers it, for up to two minutes. */
export function onceReady(request) {
  const attempt = async () => {
    try {
      return await request();
    } catch (cause) {
      // Under jest, an error from Node itself fails `instanceof Error`, and p-retry would give up on it at once.
      throw new Error(cause.message, { cause });
    }
  };
  return pRetry(attempt, { retries: 120, minTimeout: 100, maxTimeout: 1000 });
}
