import { isDeepStrictEqual } from "node:util";
import type { Script, ScriptSource, SourceFile } from "../../model/script.js";
import type { TableName } from "../../model/statement.js";
import type { Variant } from "../../model/variant.js";
import { attempt } from "../attempt.js";
import { sameCode } from "../sources/fingerprint.js";
import { findFiles, readScript } from "../sources/read-script.js";
import { renderFile } from "../sources/rendered-file.js";
import { type SessionDefaults, schemaOf, sourceOf } from "../variant.js";
import type { Version } from "../versions.js";
import { namesIn, tablesOf } from "./definitions.js";

/** One version of a job, read no further than it is asked, with a record of the files that this took. */
export class LazyScript {
  /** Every path that was tried. One that is not there counts too, since it could hide the one that is. */
  readonly triedPaths: string[];
  /** The files that the job names, in the order in which they were opened. */
  readonly openedFiles: SourceFile[] = [];
  readonly source: ScriptSource;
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
    this.source = { ...source, readFile };
  }

  get script(): Script {
    if (!this.read) {
      this.openedFiles.length = 0;
      this.read = readScript(this.source);
    }
    return this.read;
  }

  /** If not, its statements are only a part of what it runs, and prove nothing by being the same. */
  get isComplete(): boolean {
    return this.script.problems.length === 0;
  }

  /** Whether it may run files that were not found. A value that is missing inside a statement hides none. */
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

  /** All the text that could name a file or a variable. */
  text(): string {
    const { vars, replace } = this.source;
    const texts = this.files().map(({ bytes }) => new TextDecoder().decode(bytes));
    return [...texts, ...Object.values(vars), ...Object.values(replace)].join("\n");
  }

  /** For a job that cannot be read: whether all that goes into it is the same. */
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
        return sameCode({ ...file, bytes: Buffer.from(a) }, { ...otherFile, bytes: Buffer.from(b) });
      return (
        sameCode(file, otherFile) && own.runDate === theirs.runDate && isDeepStrictEqual(own.replace, theirs.replace)
      );
    };
    return isDeepStrictEqual(own.settings, theirs.settings) && pairwise(files, otherFiles, rendersAlike);
  }

  private files(): SourceFile[] {
    return [this.source.file, ...this.source.varsFiles, ...this.openedFiles];
  }

  private rendered(file: SourceFile): string | undefined {
    return attempt(() => renderFile(file, this.source).code.text);
  }
}

export function pairwise<Item>(a: Item[], b: Item[], isSame: (a: Item, b: Item) => boolean): boolean {
  return a.length === b.length && a.every((item, index) => isSame(item, b[index] as Item));
}

const lazyScripts = new WeakMap<Version, LazyScript>();

/** Shared by selection and by the variant, so that a job is parsed once. */
export function lazyScriptOf(version: Version, defaults: SessionDefaults): LazyScript {
  const script = lazyScripts.get(version) ?? new LazyScript(version, defaults);
  lazyScripts.set(version, script);
  return script;
}

/** Throws CheckError if a file that the job needs is missing or cannot be read. */
export function variantOf(version: Version, defaults: SessionDefaults): Variant {
  return {
    ...sourceOf(version, defaults),
    vars: { ...defaults.urlVars, ...version.settings.vars },
    schema: schemaOf(version, defaults),
    script: lazyScriptOf(version, defaults).script,
  };
}
