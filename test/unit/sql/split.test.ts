import { tokenize } from "../../../src/sql/lexer.js";
import { quoteIdentifier, quoteString, quoteTable, unquoteString } from "../../../src/sql/quote.js";
import { splitStatements } from "../../../src/sql/split.js";

const texts = (script) => splitStatements(script).map(({ text }) => text.replace(/\s+/g, " "));

test("tokens have the kinds that Hive gives them", () => {
  const tokens = tokenize("SELECT /*+ MAPJOIN(b) */ `a b`, 1.5e3, 10L, 2day, 'x' <=> ${v}_1 -- done");
  expect(tokens.filter(({ kind }) => kind !== "space").map(({ kind, text }) => `${kind} ${text}`)).toEqual([
    "word SELECT",
    "hint /*+ MAPJOIN(b) */",
    "quoted `a b`",
    "symbol ,",
    "number 1.5e3",
    "symbol ,",
    "number 10L",
    "symbol ,",
    "word 2day",
    "symbol ,",
    "string 'x'",
    "symbol <=>",
    "word ${v}_1",
    "comment -- done",
  ]);
});

test.each([
  ["a semicolon in a line comment", "SELECT 1 -- a; b\n; SELECT 2", ["SELECT 1", "SELECT 2"]],
  ["a semicolon in a block comment", "SELECT /* a; b */ 1", ["SELECT 1"]],
  ["a quote in a comment", "-- it's\nSELECT 1; /* \" */ SELECT 2", ["SELECT 1", "SELECT 2"]],
  ["a semicolon in a string", "SELECT ';', \";\", '\\';'; SELECT 2", ["SELECT ';', \";\", '\\';'", "SELECT 2"]],
  ["a comment sign in a string", "SELECT '--', '/*'; SELECT 2", ["SELECT '--', '/*'", "SELECT 2"]],
  ["a # line", "# one; two\nSELECT 1", ["SELECT 1"]],
  ["empty statements", ";;SELECT 1;; -- end", ["SELECT 1"]],
  ["a hint", "SELECT /*+ STREAMTABLE(a) */ 1", ["SELECT /*+ STREAMTABLE(a) */ 1"]],
  ["a glob in a path", "ADD JAR /lib/*; SELECT 1", ["ADD JAR /lib/*", "SELECT 1"]],
  ["a Beeline command, which ends with its line", "!sh ls\nSELECT 1", ["!sh ls", "SELECT 1"]],
  ["a comment between two words", "SELECT a/**/b", ["SELECT a b"]],
])("splitting copes with %s", (_, script, expected) => {
  expect(texts(script)).toEqual(expected);
});

test("a statement has the line of its first word", () => {
  const script = "-- head\n\nUSE a;\n/* two\nlines */ SELECT\n1; SELECT 2";
  expect(splitStatements(script).map(({ line }) => line)).toEqual([3, 5, 6]);
});

test("quoted values hold nothing that the server would expand or strip", () => {
  expect(quoteString("it's ${x} -- \\ \n北京")).toBe("'it\\'s $\\{x} -\\- \\\\ \\u000a北京'");
  expect(quoteIdentifier("a`b")).toBe("`a``b`");
  expect(quoteTable("db.t")).toBe("`db`.`t`");
});

test("strings are unquoted by Hive's rules", () => {
  expect(unquoteString("'\\t\\001\\u4e2d\\%\\q'")).toBe("\t\x01中\\%q");
});
