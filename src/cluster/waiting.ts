/** Waits for `work`, but rejects as soon as `signal` aborts. The work itself is not stopped. */
export function unlessAborted<Result>(work: Promise<Result>, signal: AbortSignal | undefined): Promise<Result> {
  return new Promise((resolve, reject) => {
    const abandon = (): void => reject(signal?.reason);
    if (signal?.aborted) abandon();
    signal?.addEventListener("abort", abandon, { once: true });
    work.then(resolve, reject).finally(() => signal?.removeEventListener("abort", abandon));
  });
}

/** A signal that aborts `seconds` after `signal` does. Its timer does not keep the process alive. */
export function delayed(signal: AbortSignal | undefined, seconds: number, reason: Error): AbortSignal {
  const controller = new AbortController();
  signal?.addEventListener("abort", () => setTimeout(() => controller.abort(reason), seconds * 1000).unref());
  return controller.signal;
}

export function within<Result>(seconds: number, work: Promise<Result>, late: () => Error): Promise<Result> {
  const controller = new AbortController();
  const deadline = setTimeout(() => controller.abort(late()), seconds * 1000);
  return unlessAborted(work, controller.signal).finally(() => clearTimeout(deadline));
}
