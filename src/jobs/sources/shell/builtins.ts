// Models of the shell builtins that change variables, arguments or control flow, or that print.

import { MappedText } from "../../../sql/mapped-text.js";
import { unknownNames } from "../placeholders.js";
import { testStatus } from "./condition.js";
import { type BlockKind, type Status, SUCCESS } from "./flow.js";
import { echoed, formatted } from "./printing.js";
import type { Shell } from "./shell.js";
import { type Piece, plainText, textsIn } from "./streams.js";
import { textAt } from "./variables.js";

/** One use of a builtin. `texts` are the `args` as strings, and `status` is the previous command's exit status. */
type Invocation = { shell: Shell; args: MappedText[]; texts: string[]; place: MappedText; status: Status };
type Builtin = (invocation: Invocation) => Status;

const ARITHMETIC_TARGET = /\b(\w+)\s*(?:\+\+|--|(?:[-+*/%&|^]|<<|>>)?=(?!=))|(?:\+\+|--)\s*(\w+)/g;
const LOG_FILE = /(?<![a-z])log(?:s|file)?(?![a-z])|\.(?:out|err)$|^\/dev\/(?:null|std|tty)/i;

const operandsOf = (texts: string[]): string[] => texts.filter((text) => !text.startsWith("-"));

/** Makes a builtin that always exits with success. */
const always =
  (run: (invocation: Invocation) => void): Builtin =>
  (invocation) => {
    run(invocation);
    return SUCCESS;
  };

/** Arithmetic is not evaluated, so each variable that the expression assigns to becomes unknown. */
export function forgetAssigned(expression: string, { variables }: Shell, place: MappedText): void {
  for (const [, before, after] of expression.matchAll(ARITHMETIC_TARGET))
    variables.markUnknown(before ?? after ?? "", place);
}

export function writeFile(shell: Shell, path: string, pieces: Piece[], appends: boolean): void {
  shell.streams.writeFile(path, pieces, appends);
  for (const piece of LOG_FILE.test(path) ? [] : pieces)
    if ("sql" in piece) shell.collector.expose(piece.sql, "is saved to a file");
}

const printed = (text: MappedText | undefined, texts: string[]): Piece[] => [
  text ? { sql: text } : { derivedFrom: [texts.join(" "), ...texts] },
];

const printf = always(({ shell, args, texts, place }) => {
  const name = texts[0] === "-v" ? texts[1] : undefined;
  const text = formatted(args.slice(name ? 2 : 0), shell.charge);
  if (!name) shell.streams.print(printed(text, texts));
  else if (text) shell.variables.values.set(name, [text]);
  else shell.variables.markUnknown(name, place, [texts.join(" ")]);
});

const cat = always(({ shell: { streams, folder }, texts }) => {
  const paths = texts.filter((text) => !/^-./.test(text));
  const pieces = (paths.length > 0 ? paths : ["-"]).flatMap((path) =>
    path === "-" ? streams.stdin.pieces : streams.readFile(path, folder),
  );
  streams.print(paths.length < texts.length ? [{ derivedFrom: textsIn(pieces) }] : pieces);
});

const tee = always(({ shell, texts }) => {
  const { pieces } = shell.streams.stdin;
  for (const path of operandsOf(texts)) writeFile(shell, path, pieces, texts.includes("-a"));
  shell.streams.print(pieces);
});

const read: Builtin = ({ shell: { streams, variables }, texts, place }) => {
  const { stdin } = streams;
  const names = texts.filter((text) => /^[a-z_]\w*$/i.test(text));
  const takesAll = texts.some((text, at) => /^-\w*d$/.test(text) && texts[at + 1] === "") && names.length === 1;
  const all = takesAll && stdin.pieces.length > 0 ? plainText(stdin.pieces) : undefined;
  const derivedFrom = textsIn(stdin.pieces);
  for (const name of [...names, ...(names.length > 0 ? [] : ["REPLY", "MAPFILE"])]) {
    if (all) variables.values.set(name, [all]);
    else variables.markUnknown(name, place, derivedFrom);
  }
  if (stdin.pieces.length > 0) Object.assign(stdin, { pieces: [{ derivedFrom }], wasRead: true });
  return undefined;
};

const shift: Builtin = ({ shell: { variables }, texts: [count = "1"], place }) => {
  const all = variables.textsOf("@");
  // In bash, `shift` fails and changes nothing if the count exceeds the number of arguments.
  if (Number(count) > all.length && !all.at(-1)?.startsWith("${?@")) return { ok: false, certain: true };
  const isKnown = /^\d+$/.test(count);
  variables.values.set("@", isKnown ? variables.argumentsAfter(Number(count)) : variables.unknownArguments(place, all));
  return SUCCESS;
};

const set = always(({ shell: { variables }, args, texts }) => {
  if (texts.some((text) => /^-[a-z]*a|^allexport$/.test(text))) variables.exported.add("*");
  const start = texts.includes("--") ? texts.indexOf("--") + 1 : /^[^-+]/.test(texts[0] ?? "") ? 0 : -1;
  if (start >= 0) variables.values.set("@", args.slice(start));
});

const getopts: Builtin = ({ shell: { variables }, texts: [, name = "", ...args], place }) => {
  for (const target of [name, "OPTARG", "OPTIND"])
    variables.markUnknown(target, place, target === "OPTARG" ? [...args, ...variables.textsOf("@")] : []);
  return undefined;
};

const cd = always(({ shell, args }) => {
  const [to] = args.filter(({ text }) => !text.startsWith("-"));
  const [from] = shell.variables.values.get("PWD") ?? [];
  const isRelative = to && from && !/^[/~$]/.test(to.text);
  if (to) shell.variables.values.set("PWD", [isRelative ? MappedText.join([from, textAt(to, "/"), to]) : to]);
  else shell.variables.values.delete("PWD");
});

const leave =
  (kind: BlockKind): Builtin =>
  ({ shell: { flow, variables }, texts: [code], status }) => {
    const assumed = variables.expected.get(unknownNames(code ?? "")[0] ?? "") ?? code;
    const result = assumed === undefined ? status : /^-?\d+$/.test(assumed) ? { ok: assumed === "0" } : undefined;
    flow.jump(kind, result);
    return result;
  };

const leaveLoop =
  (kind: BlockKind): Builtin =>
  ({ shell, texts: [levels] }) => {
    shell.flow.jump(kind, SUCCESS, Number(levels) || 1);
    return SUCCESS;
  };

const trap = always(({ shell, args: [code, ...signals] }) => {
  if (code) shell.traps.push({ code, isOnExit: signals.some(({ text }) => /^(?:exit|0)$/i.test(text)) });
});

const unset = always(({ shell, texts, place }) => {
  for (const name of operandsOf(texts)) shell.variables.markUnknown(name.replace(/\[.*/, ""), place);
});

export const BUILTINS = new Map<string, Builtin>([
  ["[", ({ shell, texts }) => testStatus(texts.slice(0, -1), shell.variables)],
  ["test", ({ shell, texts }) => testStatus(texts, shell.variables)],
  ["true", () => ({ ok: true, certain: true })],
  [":", () => ({ ok: true, certain: true })],
  ["false", () => ({ ok: false, certain: true })],
  ["echo", always(({ shell, args, texts, place }) => shell.streams.print(printed(echoed(args, place), texts)))],
  ["printf", printf],
  ["cat", cat],
  ["tee", tee],
  ["read", read],
  ["mapfile", read],
  ["readarray", read],
  ["shift", shift],
  ["set", set],
  ["getopts", getopts],
  ["cd", cd],
  ["pushd", cd],
  ["popd", cd],
  ["trap", trap],
  ["exit", leave("shell")],
  ["return", leave("function")],
  ["break", leaveLoop("loop")],
  ["continue", leaveLoop("round")],
  ["let", ({ shell, texts, place }) => void forgetAssigned(texts.join(","), shell, place)],
  ["unset", unset],
]);
