import { setMaxListeners } from "node:events";
import { delayed } from "../../../cluster/waiting.js";
import { CheckError } from "../../../errors.js";

/** GitHub kills a step 10 s after cancelling it, and the report is still to be written. */
const CLEAN_UP_SECONDS = 7.5;

/** When work on the cluster has to stop. Each signal aborts with a CheckError. */
export class Deadline {
  /** Aborts when the run is cancelled, or when the current job's time is up. */
  signal?: AbortSignal;
  /** Only this stops a clean-up: it aborts a little after the run is cancelled. */
  readonly cleanUpSignal: AbortSignal;
  private timer?: NodeJS.Timeout;

  constructor(private readonly cancelled?: AbortSignal) {
    this.signal = cancelled;
    this.cleanUpSignal = delayed(
      cancelled,
      CLEAN_UP_SECONDS,
      new CheckError("timeout", "The cancelled run ran out of time."),
    );
    setMaxListeners(0, this.cleanUpSignal);
  }

  startJob(seconds: number): void {
    const limit = new AbortController();
    const reason = `The job's check was stopped after ${seconds} s. Check the queue, or raise hive.jobTimeout.`;
    this.timer = setTimeout(() => limit.abort(new CheckError("timeout", reason)), seconds * 1000);
    this.signal = AbortSignal.any([limit.signal, ...(this.cancelled ? [this.cancelled] : [])]);
    // Each directory that is being listed listens to it.
    setMaxListeners(0, this.signal);
  }

  endJob(): void {
    clearTimeout(this.timer);
    this.signal = this.cancelled;
  }
}
