import { inspect } from "node:util";
import { type Connection, withoutSecrets } from "../config/connection.js";
import { CheckError } from "../errors.js";
import { logLine, printableLines, withoutCommands } from "../report/safe-text.js";
import type { Result } from "../rules/result.js";
import { nothingChecked } from "../rules/verdict.js";
import type { Progress } from "../words.js";

/** What every command that connects is given. `config` is the path from `--config`. */
export type CommandOptions = { cwd: string; config?: string; connection: Connection };

/** `print` writes the report to stdout, and `progress` writes all else to stderr. Both add a newline. */
export type Terminal = { print: (text: string) => void; progress: Progress };

export const terminal: Terminal = {
  print: (text) => process.stdout.write(`${text}\n`),
  progress: (message) => process.stderr.write(`${logLine(message)}\n`),
};

/** Sets exit code 2 until a verdict replaces it, so that a crash or a silent exit is never taken for a pass. */
export function failUntilDecided(connection: Connection): void {
  process.exitCode = 2;
  process.on("uncaughtException", (error) => {
    reportBug(error, connection);
    process.exit(2);
  });
  // A reader such as `head` may close the pipe early. That must not end the process before the twins are dropped.
  for (const stream of [process.stdout, process.stderr]) stream.on("error", () => {});
}

export function printError(text: string, connection: Connection): void {
  process.stderr.write(`${withoutCommands(printableLines(withoutSecrets(text, connection)))}\n`);
}

export function reportBug(error: unknown, connection: Connection): Result {
  printError(inspect(error), connection);
  const reason = "writegate met a bug of its own. Please report it, with the stack from the log.";
  return nothingChecked({ code: "engine", reason });
}

/** Aborts on SIGINT or SIGTERM. A runner sends one and then the other, so only a repeated signal skips the clean-up. */
export function abortOnSignals(): AbortSignal {
  const controller = new AbortController();
  const received = new Set<string>();
  for (const name of ["SIGINT", "SIGTERM"]) {
    // The listener has to stay, because proper-lockfile's exit hook kills the process if no other listener is left.
    process.on(name, () => {
      if (received.has(name)) process.exit(2);
      received.add(name);
      if (!controller.signal.aborted) terminal.progress("Cancelling, and dropping the scratch tables.");
      controller.abort(new CheckError("timeout", "The check was cancelled before it finished. Run it again."));
    });
  }
  return controller.signal;
}
