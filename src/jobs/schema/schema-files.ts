import { CheckError } from "../../errors.js";
import type { Definition, Schema, SourceFile } from "../../model/script.js";
import type { TableName } from "../../model/statement.js";
import { decodeText } from "../../sql/decode.js";
import { attempt } from "../attempt.js";
import { isTemplate } from "../sources/template/detect.js";
import { type DdlStatement, define, layoutAltersOf, readDdl, type SchemaOptions } from "./read-schema.js";

export type FileSchema = Schema & { layoutAlters(table: TableName): string[] };

type Inputs = Pick<SchemaOptions, "vars" | "replace" | "runDate">;
type DdlByTable = Map<TableName, DdlStatement[]>;

const MAX_REMEMBERED = 64;

/**
 * The `schema` files of the head or the base. Each job reads them with its own variables, and parsing all of them for
 * each of a thousand jobs is too slow. So a file is parsed again only when one of its tables is asked for and a
 * variable that it uses differs. Files in which a variable could change the table names are parsed up front.
 */
export class SchemaFiles {
  private readonly order = new Map<string, number>();
  private readonly byTable = new Map<TableName, { file: SourceFile; read: (inputs: Inputs) => DdlByTable }[]>();
  private readonly variable = new Set<SourceFile>();
  private readonly holders = new Map<string, SourceFile[]>();
  private readonly groups = new Map<string, { files: Set<SourceFile>; read: (inputs: Inputs) => DdlByTable }>();
  private readonly schemas = new WeakMap<DdlByTable, { key: string; schema: FileSchema }>();
  private usesVariables = false;
  private texts?: string[];

  constructor(
    private readonly files: SourceFile[],
    private readonly defaults: Pick<SchemaOptions, "database" | "allow">,
  ) {
    for (const file of files) {
      this.order.set(file.path, this.order.size);
      const plain = this.readPlain(file);
      if (!plain) this.variable.add(file);
      else {
        const parts = byTable(plain);
        const reread = remembered((inputs) => this.read([file], inputs));
        const hasMissingVars = plain.some(({ entry }) => entry.missing.length > 0);
        this.usesVariables ||= hasMissingVars;
        const source = { file, read: ({ vars }: Inputs) => (hasMissingVars ? reread({ vars, replace: {} }) : parts) };
        for (const table of parts.keys()) if (!this.byTable.get(table)?.push(source)) this.byTable.set(table, [source]);
      }
    }
  }

  /** The schema as a job with these inputs sees it. Throws CheckError if a schema file cannot be read at all. */
  with(inputs: Inputs): FileSchema {
    const keys = Object.keys(inputs.replace).filter((key) => this.filesHolding(key).length > 0);
    const group = this.groupFor(keys);
    const replace = Object.fromEntries(keys.map((key) => [key, inputs.replace[key] as string]));
    const eager = group.read({ ...inputs, replace });
    const key = this.usesVariables ? JSON.stringify(inputs.vars) : "";
    const last = this.schemas.get(eager);
    if (last?.key === key) return last.schema;

    const known = new Map<TableName, Definition | undefined>();
    const get = (table: TableName): Definition | undefined => {
      return known.has(table) ? known.get(table) : known.set(table, define(partsOf(table))).get(table);
    };
    const partsOf = (table: TableName): DdlStatement[] => {
      const others = this.byTable.get(table)?.filter(({ file }) => !group.files.has(file)) ?? [];
      const parts = [eager, ...others.map(({ read }) => read(inputs))].flatMap((some) => some.get(table) ?? []);
      const place = ({ path }: DdlStatement) => this.order.get(path) ?? 0;
      return parts.sort((a, b) => place(a) - place(b));
    };
    const schema: FileSchema = {
      get,
      has: (table) => get(table) !== undefined,
      layoutAlters: (table) => layoutAltersOf(partsOf(table)),
    };
    this.schemas.set(eager, { key, schema });
    return schema;
  }

  /** Parses the file with no variables set. Undefined if variables could change which tables the file defines. */
  private readPlain(file: SourceFile): DdlStatement[] | undefined {
    const noValues = { ...this.defaults, vars: {}, replace: {} };
    const found = attempt(() => (isTemplate(decodeText(file)) ? undefined : readDdl(file, noValues)));
    return found?.lacksOtherVars ? undefined : found?.parts;
  }

  private groupFor(replaced: string[]) {
    const key = JSON.stringify(replaced);
    const known = this.groups.get(key);
    if (known) return known;
    const files = new Set([...this.variable, ...replaced.flatMap((text) => this.filesHolding(text))]);
    const group = { files, read: remembered((inputs) => this.read([...files], inputs)) };
    this.groups.set(key, group);
    return group;
  }

  private filesHolding(text: string): SourceFile[] {
    this.texts ??= this.files.map(({ bytes }) => new TextDecoder().decode(bytes).replace(/\r\n?/g, "\n"));
    const files = this.holders.get(text) ?? this.files.filter((_, index) => this.texts?.[index]?.includes(text));
    this.holders.set(text, files);
    return files;
  }

  private read(files: SourceFile[], inputs: Inputs): DdlByTable {
    return byTable(files.flatMap((file) => readDdl(file, { ...this.defaults, ...inputs }).parts));
  }
}

function byTable(parts: DdlStatement[]): DdlByTable {
  const tables: DdlByTable = new Map();
  for (const part of parts) if (!tables.get(part.table)?.push(part)) tables.set(part.table, [part]);
  return tables;
}

/** Memoises `read`, errors included. The cache key holds only the variables that `read` has ever looked up. */
function remembered(read: (inputs: Inputs) => DdlByTable): (inputs: Inputs) => DdlByTable {
  const used = new Set<string>();
  const answers = new Map<string, DdlByTable | CheckError>();
  const keyOf = ({ vars, replace, runDate }: Inputs) =>
    JSON.stringify([[...used].map((name) => vars[name]), replace, runDate]);
  const spy: ProxyHandler<Inputs["vars"]> = {
    getOwnPropertyDescriptor: (vars, name) => used.add(String(name)) && Reflect.getOwnPropertyDescriptor(vars, name),
    get: (vars, name) => used.add(String(name)) && Reflect.get(vars, name),
  };
  return (inputs) => {
    let answer = answers.get(keyOf(inputs));
    if (!answer) {
      const readWatched = () => read({ ...inputs, vars: new Proxy(inputs.vars, spy) });
      answer = attempt(readWatched, (error) => error);
      if (answers.size >= MAX_REMEMBERED) answers.clear();
      answers.set(keyOf(inputs), answer);
    }
    if (answer instanceof CheckError) throw answer;
    return answer;
  };
}
