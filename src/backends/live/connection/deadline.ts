import { setMaxListeners } from "node:events";
import { delayed } from "../../../cluster/waiting.js";
import { CheckError } from "../../../errors.js";

/** The time for cleaning up after a cancellation. GitHub kills the step after 10 s, and the report needs the rest. */
const CLEAN_UP_SECONDS = 7.5;

/** Holds the signals that stop work on the cluster. Each of them aborts with a CheckError. */
export class Deadline {
  /** Aborts when the run is cancelled, or when the current job's time is up. */
  signal?: AbortSignal;
  /** Aborts `CLEAN_UP_SECONDS` after the run is cancelled. A clean-up obeys only this signal. */
  readonly cleanUpSignal: AbortSignal;
  private timer?: NodeJS.Timeout;

  constructor(private readonly cancelled?: AbortSignal) {
    this.signal = cancelled;
    const reason = new CheckError("timeout", "The cancelled run ran out of time.");
    this.cleanUpSignal = delayed(cancelled, CLEAN_UP_SECONDS, reason);
    setMaxListeners(0, this.cleanUpSignal);
  }

  startJob(seconds: number): void {
    const limit = new AbortController();
    const reason = `The job's check was stopped after ${seconds} s. Check the queue, or raise hive.jobTimeout.`;
    this.timer = setTimeout(() => limit.abort(new CheckError("timeout", reason)), seconds * 1000);
    this.signal = AbortSignal.any([limit.signal, ...(this.cancelled ? [this.cancelled] : [])]);
    // Every running directory listing adds a listener, so Node's warning about too many listeners is turned off.
    setMaxListeners(0, this.signal);
  }

  endJob(): void {
    clearTimeout(this.timer);
    this.signal = this.cancelled;
  }
}
