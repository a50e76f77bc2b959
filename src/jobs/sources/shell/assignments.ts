import type { Assignment, Command } from "unbash";
import { MappedText } from "../../../sql/mapped-text.js";
import { type Shell, STEP } from "./shell.js";
import { textAt } from "./variables.js";
import type { Words } from "./words.js";

export const DECLARES = /^(?:export|local|readonly|declare|typeset)$/;

export function assign(node: Assignment, { variables, charge }: Shell, words: Words): void {
  const { name, value, index, append } = node;
  const before = ((append || index) && variables.values.get(name)) || [];
  const added =
    value.type === "ArrayValue" ? value.elements.flatMap((item) => words.fields(item)) : [words.word(value)];
  const items = [...before, ...added];
  for (const { text } of items) charge(text.length + STEP);
  const place = words.placeOf(node);
  if (index) words.word(index);
  // Assignments by index or key (`a[1]=x`, `a=([k]=x)`) are not tracked item by item, so the array becomes unknown.
  const isKeyed = index || (value.type === "ArrayValue" && value.elements.some(({ text }) => /^\[.*\]=/s.test(text)));
  const texts = items.map(({ text }) => text);
  if (isKeyed) variables.markUnknown(name, place, texts);
  else if (value.type === "ArrayValue") variables.values.set(name, items);
  else words.assign(name, MappedText.join(items), place);
}

/** Reads `export`, `local`, `readonly`, `declare` or `typeset`. */
export function declare(node: Command, shell: Shell, words: Words): void {
  const { variables, collector } = shell;
  const [verb, place] = [node.name?.value, words.placeOf(node)];
  // Outside a function, `local` is an error and assigns nothing.
  if (verb === "local" && !variables.hasScope) return;
  const flags = node.args.flatMap(({ text }) => (text.startsWith("-") ? text : [])).join("");
  const isLocal = verb !== "export" && verb !== "readonly" && !flags.includes("g");
  const enter = (name: string): void => {
    if (isLocal) variables.makeLocal(name);
    if (verb === "export" || flags.includes("x")) variables.exported.add(name);
  };
  for (const arg of node.args.filter(({ text }) => !text.startsWith("-"))) {
    if (arg.type === "Assignment") {
      enter(arg.name);
      assign(arg, shell, words);
      // The flags -n (reference), -l and -u (letter case) and -i (arithmetic) change the value in ways not modelled
      // here.
      const texts = variables.textsOf(arg.name);
      if (/[nlu]/.test(flags) || (flags.includes("i") && !/^\d+$/.test(texts.join())))
        variables.markUnknown(arg.name, place, [...texts, ...texts.flatMap((other) => variables.textsOf(other))]);
      continue;
    }
    for (const field of words.fields(arg)) {
      const [, name = "", equals] = /^([^=]*)(=?)/.exec(field.text) ?? [];
      enter(name);
      // As in `export $(cat job.env)`, which may assign any variable.
      if (name.includes("${?")) variables.mayHaveBeenOverridden();
      const reason = `The function ${name} runs SQL, and is handed to other programs. Call it directly.`;
      if (flags.includes("f") && collector.leadsToSql(name)) collector.refuse(collector.lineOf(place), reason);
      if (equals) words.assign(name, field.slice(name.length + 1), place);
      else if (verb === "local") variables.values.set(name, [textAt(place, "")]);
    }
  }
}
