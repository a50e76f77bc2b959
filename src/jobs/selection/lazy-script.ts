import { isDeepStrictEqual } from "node:util";
import type { Script, ScriptSource, SourceFile } from "../../model/script.js";
import type { TableName } from "../../model/statement.js";
import type { Variant } from "../../model/variant.js";
import { attempt } from "../attempt.js";
import { runDateOf } from "../run-date.js";
import { sameCode } from "../sources/fingerprint.js";
import { findFiles, readScript } from "../sources/read-script.js";
import { renderFile } from "../sources/rendered-file.js";
import { type SessionDefaults, schemaOf, sourceOf } from "../variant.js";
import type { Version } from "../versions.js";
import { namesIn, tablesOf } from "./definitions.js";

/** One version of a job. Its SQL is parsed on first use, and every file that it asks for is recorded. */
export class LazyScript {
  /** Every path that was looked up, including missing ones: adding a file there would change which file is used. */
  readonly triedPaths: string[];
  /** The files that the job opened besides its own, in order. */
  readonly openedFiles: SourceFile[] = [];
  readonly source: ScriptSource;
  private readonly plain: ScriptSource;
  private read?: Script;

  /** Throws CheckError if the job's file or a `varsFile` is missing. */
  constructor(version: Version, defaults: SessionDefaults) {
    const source = sourceOf(version, defaults);
    this.triedPaths = [version.path, ...version.settings.varsFile];
    const readFile = (path: string) => {
      this.triedPaths.push(path);
      const file = source.readFile(path);
      if (file) this.openedFiles.push(file);
      return file;
    };
    this.plain = source;
    this.source = { ...source, readFile };
  }

  get script(): Script {
    if (!this.read) {
      this.openedFiles.length = 0;
      this.read = readScript(this.source);
    }
    return this.read;
  }

  /** False if the job has problems. Some statements may then be absent, so comparing statements proves nothing. */
  get isComplete(): boolean {
    return this.script.problems.length === 0;
  }

  /** The opened files in which any edit to the code counts, whether or not it shows in the statements. */
  get ownFiles(): SourceFile[] {
    const { included } = this.script;
    return this.openedFiles.filter(({ path }) => !included?.has(path));
  }

  /** Whether the job may run files that were not found. A variable that is missing inside a statement hides no file. */
  hasUnknownFiles(): boolean {
    if (!findFiles(this.source) || this.isComplete) return false;
    const { problems, sessions } = this.script;
    return (
      problems.some(({ code }) => code !== "variable") ||
      sessions.some((session) => !session.some(({ span, line }) => span && line))
    );
  }

  tables(): TableName[] {
    const statements = this.script.sessions.flat();
    const databases = [...new Set([this.source.database, ...statements.map(({ database }) => database)])];
    return [...statements.flatMap(tablesOf), ...(this.isComplete ? [] : namesIn(this.text(), databases))];
  }

  /** The job's files and variable values as one text, without `#` comment lines, to be searched for names. */
  text(): string {
    const { vars, replace } = this.source;
    const texts = this.files().map(({ bytes }) => new TextDecoder().decode(bytes).replace(/^[ \t]*#.*/gm, ""));
    return [...texts, ...Object.values(vars), ...Object.values(replace)].join("\n");
  }

  /** Whether both versions have the same files, settings and variables. This is used when statements are incomplete. */
  hasInputsOf(other: LazyScript): boolean {
    const [own, theirs] = [this.source, other.source];
    const names = [...Object.keys(own.vars), ...Object.keys(theirs.vars)];
    const edited = names.filter((name) => own.vars[name] !== theirs.vars[name]);
    const text = edited.length > 0 ? this.text() : "";
    if (edited.some((name) => text.includes(name.replace(/.*[.:]/, "")))) return false;

    const [files, otherFiles] = [this.files(), other.files()];
    const rendersAlike = (file: SourceFile, otherFile: SourceFile): boolean => {
      const [a, b] = [this.rendered(file), other.rendered(otherFile)];
      if (a !== undefined && b !== undefined)
        return sameCode({ path: file.path, bytes: Buffer.from(a) }, { path: otherFile.path, bytes: Buffer.from(b) });
      return (
        sameCode(file, otherFile) && own.runDate === theirs.runDate && isDeepStrictEqual(own.replace, theirs.replace)
      );
    };
    return isDeepStrictEqual(own.settings, theirs.settings) && pairwise(files, otherFiles, rendersAlike);
  }

  /** Like `hasInputsOf`, but an edit also counts in a part of a template that does not render. */
  hasCodeOf(other: LazyScript): boolean {
    return this.hasInputsOf(other) && pairwise(this.files(), other.files(), sameCode);
  }

  private files(): SourceFile[] {
    return [this.source.file, ...this.source.varsFiles, ...this.openedFiles];
  }

  private rendered(file: SourceFile): string | undefined {
    return attempt(() => renderFile(file, this.plain).code.text);
  }
}

export function pairwise<Item>(a: Item[], b: Item[], isSame: (a: Item, b: Item) => boolean): boolean {
  return a.length === b.length && a.every((item, index) => isSame(item, b[index] as Item));
}

const lazyScripts = new WeakMap<Version, LazyScript>();

/** Cached for each version, so that selection and `variantOf` share one parse of the job. */
export function lazyScriptOf(version: Version, defaults: SessionDefaults): LazyScript {
  const script = lazyScripts.get(version) ?? new LazyScript(version, defaults);
  lazyScripts.set(version, script);
  return script;
}

/** The job ready for a trial. Throws CheckError if a file that the job needs is missing or cannot be read. */
export function variantOf(version: Version, defaults: SessionDefaults): Variant {
  return {
    ...sourceOf(version, defaults),
    runDate: runDateOf(version.settings, defaults.seenOn),
    vars: { ...defaults.urlVars, ...version.settings.vars },
    schema: schemaOf(version, defaults),
    script: lazyScriptOf(version, defaults).script,
  };
}
