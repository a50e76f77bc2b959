import { posix } from "node:path";
import { MappedText } from "../../../sql/traced.js";
import type { Arm, Flow } from "./flow.js";
import { textAt } from "./variables.js";

/** SQL as text, or a file that holds it. `folder` is where a `cd` had gone by then. */
export type Input = { sql: MappedText } | { path: string; folder?: string };

/** A part of what flows through a pipe or into a file. Of a program's output, only its ingredients are known. */
export type Piece = Input | { derivedFrom: string[] };

/** `arms` are the conditions under which its pieces were written. */
type Stream = { pieces: Piece[]; arms: Set<Arm> };

export const textsIn = (pieces: Piece[]): string[] =>
  joined(pieces).flatMap((piece) =>
    "sql" in piece ? piece.sql.text : "path" in piece ? piece.path : piece.derivedFrom,
  );

/** Standard input and output, and the files that the wrapper itself writes. */
export class Streams {
  /** `wasRead` is set once a command that is understood has taken it. */
  stdin: { pieces: Piece[]; wasRead?: boolean } = { pieces: [] };
  /** Undefined for the terminal, where text is only a message. */
  private stdout?: Stream;
  private readonly files = new Map<string, Stream>();

  constructor(
    private readonly flow: Flow,
    private readonly charge: (work: number) => void,
  ) {}

  print(pieces: Piece[]): void {
    if (this.stdout) this.append(this.stdout, pieces);
  }

  /** What `run` prints. */
  capture(run: () => void): Piece[] {
    const outer = this.stdout;
    const stream: Stream = { pieces: [], arms: new Set() };
    this.stdout = stream;
    run();
    this.stdout = outer;
    return this.read(stream);
  }

  withInput(pieces: Piece[], run: () => void): void {
    const outer = this.stdin;
    this.stdin = { pieces };
    run();
    this.stdin = outer;
  }

  writeFile(path: string, pieces: Piece[], appends = false): void {
    const key = posix.normalize(path);
    const stream = (appends && this.files.get(key)) || { pieces: appends ? [{ path }] : [], arms: new Set<Arm>() };
    this.files.set(key, stream);
    this.append(stream, pieces);
  }

  /** What the wrapper wrote to the file, or else the file as the repository has it. */
  readFile(path: string, folder?: string): Piece[] {
    const stream = this.files.get(posix.normalize(path));
    return stream ? this.read(stream) : [{ path, folder }];
  }

  private append(stream: Stream, pieces: Piece[]): void {
    this.charge(pieces.length);
    for (const piece of pieces) stream.pieces.push(piece);
    for (const arm of this.flow.arms) if (arm.likelihood !== "expected") stream.arms.add(arm);
  }

  /** The text is known only if every piece of it was written whenever the reader runs. */
  private read({ pieces, arms }: Stream): Piece[] {
    for (const piece of pieces) this.charge("sql" in piece ? piece.sql.text.length + 1 : 1);
    const current = new Set(this.flow.arms);
    return [...arms].every((arm) => current.has(arm)) ? joined(pieces) : [{ derivedFrom: textsIn(pieces) }];
  }
}

/** Texts that follow each other become one. */
function joined(pieces: Piece[]): Piece[] {
  const runs: (Piece | MappedText[])[] = [];
  for (const piece of pieces) {
    const last = runs.at(-1);
    if (!("sql" in piece)) runs.push(piece);
    else if (Array.isArray(last)) last.push(piece.sql);
    else runs.push([piece.sql]);
  }
  return runs.map((run) => (Array.isArray(run) ? { sql: MappedText.join(run) } : run));
}

/** The whole of the pieces, if they are plain text. */
export function plainText(pieces: Piece[]): MappedText | undefined {
  const [only = { sql: MappedText.join([]) }, more] = joined(pieces);
  return !more && "sql" in only ? only.sql : undefined;
}

export function withSpaces(words: MappedText[]): MappedText {
  return MappedText.join(words.flatMap((word) => [textAt(word, " "), word]).slice(1));
}
