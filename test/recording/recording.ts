// A recording holds one reply on each line, with the statement and the settings under which it was sent.
import { readFileSync, writeFileSync } from "node:fs";
import { StatementError } from "../../src/cluster/session.js";
import { CheckError } from "../../src/errors.js";

const fileOf = (engine) => `test/recording/replies/${engine}.jsonl`;
const keyOf = ({ sql, list, settings }) => JSON.stringify({ sql, list, settings });

/** Passes each request on to a real engine. The caller gets the normalised reply, just as a replay will give it. */
export class Recorder {
  private readonly entries = new Map();

  constructor(
    private readonly session,
    private readonly files,
    private readonly normaliser,
  ) {}

  configure(sql) {
    return this.session.run(sql);
  }

  async answer(request) {
    const key = keyOf(request);
    if (!this.entries.has(key)) this.entries.set(key, { ...request, ...(await this.ask(request)) });
    return this.entries.get(key);
  }

  save(engine) {
    writeFileSync(fileOf(engine), [...this.entries.values()].map((entry) => `${JSON.stringify(entry)}\n`).join(""));
    return fileOf(engine);
  }

  private async ask({ sql, list }) {
    const { restore, rowsOf, filesOf, textOf } = this.normaliser;
    if (list) return { files: filesOf(await this.files.list(restore(list))) };
    try {
      return { rows: rowsOf(sql, (await this.session.run(sql)).rows) };
    } catch (error) {
      if (!(error instanceof StatementError)) throw error;
      return { error: { phase: error.phase, message: textOf(error.message) } };
    }
  }
}

/** Answers from a saved recording, and from nothing else. */
export class Replay {
  private readonly entries;

  constructor(private readonly engine) {
    const lines = readFileSync(fileOf(engine), "utf8").trimEnd().split("\n");
    this.entries = new Map(lines.map((line) => JSON.parse(line)).map((entry) => [keyOf(entry), entry]));
  }

  configure() {}

  answer(request) {
    const entry = this.entries.get(keyOf(request));
    if (entry) return entry;
    throw new Error(
      `This was never recorded: ${keyOf(request)}. Ask it in test/recording, and run npm run record ${this.engine}.`,
    );
  }
}

/**
 * A session and a file lister over a Recorder or a Replay. SET and RESET are not saved as replies: the session keeps
 * track of the settings that differ from the server's, and they become part of each later request.
 */
export async function connectionTo(source, dialect) {
  const changed = new Map();
  let settings = {};
  const sent = [];

  async function rowsFor(sql) {
    const [, verb, key, value] = /^(SET|RESET) `?(\w[^`=]*)`?(?:=(.*))?$/s.exec(sql) ?? [];
    if (verb === "SET" && value === undefined) return [[`${key}=${changed.get(key) ?? settings[key]}`]];
    if (verb) {
      await source.configure(sql);
      if (verb === "RESET" || value === settings[key]) changed.delete(key);
      else changed.set(key, value);
      return [];
    }
    sent.push(sql);
    // Settings can change a plan, but they change no description, so one description serves under all of them.
    const inForce = sql.startsWith("EXPLAIN") && changed.size > 0 ? Object.fromEntries([...changed].sort()) : undefined;
    const { rows, error } = await source.answer({ sql, settings: inForce });
    if (error) throw new StatementError(error.phase, error.message);
    return rows;
  }

  const session = { dialect, run: async (sql) => ({ rows: await rowsFor(sql), tasks: {} }), close: async () => {} };
  settings = await dialect.readSettings(session);
  return { session, settings, sent, files: { list: async (list) => (await source.answer({ list })).files } };
}

/** For the recorder: some statements are meant to be refused, and it is the tests that judge the refusals. */
export async function evenIfRefused(asking) {
  try {
    await asking;
  } catch (error) {
    if (!(error instanceof CheckError)) throw error;
  }
}
