// Made-up wrappers are run in real bash, with a stand-in `hive` that only records its SQL.
import { spawnSync } from "node:child_process";
import { existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "@jest/globals";
import fc from "fast-check";
import { Repository } from "../../support/repository.js";
import { read } from "../../support/scripts.js";

const CLIENT = `#!/bin/bash
given=
while [ $# -gt 0 ]; do
  case $1 in
    -e) given=1; printf '%s;\\n' "$2" >> "$SENT"; shift;;
    -f) given=1; cat "$2" >> "$SENT"; shift;;
  esac
  shift
done
[ -n "$given" ] || cat >> "$SENT"
echo ';' >> "$SENT"
exit $STATUS
`;
const LIBRARY = `run_sql() { hive -e "$1"; }
log_and_run() { echo "$1"; hive -e "$1"; }
retry() { shift; "$@"; }
run_query() { hive -e "$QUERY"; }
run_hook() { hook; }
`;
const FILES = { "sql/a.hql": "INSERT INTO file_a SELECT 1;\n", "sql/b.hql": "INSERT INTO file_b SELECT 1;\n" };

/** In each shape, § is a new write, ¶ a new number, and ▢ more commands. */
const CALLS = [
  'hive -e "§"',
  "beeline -e '§' > out.log 2>&1",
  'timeout 60 env A=1 hive -S -e "§"',
  "hive <<EOF\n§;\nEOF",
  'hive <<< "§"',
  'echo "§" | hive',
  '{ echo "§;"; echo "§;"; } | hive',
  '( echo "§;"; cat sql/a.hql ) | tee -a run.log | hive',
  'printf \'%s;\\n\' "§" "§" | hive',
  'for t in a b; do echo "INSERT INTO t¶_$t SELECT 1;"; done | hive',
  'n=$(hive -e "§")',
  'n=`hive -e "§"`',
  '[[ -n $(hive -e "§") ]]',
  ': ${unset_one:-$(hive -e "§")}',
  'n=$(( $(hive -e "§"; echo 1) + 1 ))',
  "hive -f sql/a.hql",
  "( cd sql; hive -f b.hql )",
  'echo "§" > made.sql; hive -f made.sql',
  'echo "§;" > made.sql; if [ -f flag ]; then echo "§;" >> made.sql; fi; hive -f made.sql',
  'hive -f <(echo "§")',
  'sql="§"',
  'sql="§"; hive -e "$sql"',
  'hive -e "${sql:-§}"',
  'hive -e "${sql/INTO /INTO x}"',
  'hive -e "${sql%1}2"',
  'hive -e "$sql"',
  'hive -e "$1"',
  'hive -e "$2"',
  "shift",
  'set -- "§" "§" "§"',
  'for s in "$@"; do hive -e "$s"; done',
  'while [ $# -gt 0 ]; do hive -e "$1"; shift; done',
  'all=("§" "§"); hive -e "${all[1]}"',
  'all=("§" "§"); for s in "${all[@]}"; do hive -e "$s"; done',
  'all=("§"); all[0]="§"; hive -e "${all[0]}"',
  '( IFS=";"; both="§;§"; for s in $both; do hive -e "$s"; done )',
  'printf -v sql "%s" "§"',
  "read -r -d '' sql <<EOF\n§\nEOF",
  'eval "sql=\\"§\\""',
  "eval \"hive -e '§'\"",
  'bash -c \'hive -e "$1"\' _ "§"',
  "bash <<EOF\nhive -e '§'\nEOF",
  "trap 'hive -e \"§\"' EXIT",
  'command="hive -e"; $command "§"',
  'echo "Running §"',
  "mode=a",
  "mode=b",
  'local mode=b sql="§"',
  "unset mode",
  "exit 0",
  "return",
  "break",
  "continue",
];
const HIDDEN_CALLS = [
  '. ./lib.sh; run_sql "§"',
  '. ./lib.sh; log_and_run "§"',
  '. ./lib.sh; retry 3 hive -e "§"',
  '. ./lib.sh; f¶() { hive -e "§"; }; retry 3 f¶',
  '. ./lib.sh; QUERY="§"; run_query',
  '. ./lib.sh; hook() { hive -e "§"; }; run_hook',
  'QUERY="§" bash -c ". ./lib.sh; run_query"',
  "ls sql/*.hql | xargs -n1 hive -f",
  "find sql -name '*.hql' -exec hive -f {} \\;",
  'for f in sql/*.hql; do hive -f "$f"; done',
  'echo "§" | sed s/1$/2/ | hive',
  'while read -r line; do hive -e "$line"; done <<EOF\n§\nEOF',
  'name=sql; sql="§"; hive -e "${!name}"',
  'g¶() { hive -e "§"; }; $(echo g¶ | cat -v)',
  'echo "§" > made.tmp; . ./lib.sh; run_sql "$(cat made.tmp)"',
];
const FRAMES = [
  "if [ -f flag ]; then\n▢\nfi",
  "if [ -f flag ]; then\n▢\nelse\n▢\nfi",
  'if [ "$mode" = a ]; then\n▢\nelif [[ $mode == b ]]; then\n▢\nelse\n▢\nfi',
  "if [ $? -ne 0 ]; then\n▢\nfi",
  "[ -f flag ] && {\n▢\n} || {\n▢\n}",
  "{\n▢\n} && {\n▢\n}",
  "{\n▢\n} || {\n▢\n}",
  "(\n▢\n)",
  "{\n▢\n} | cat",
  "case $mode in\na)\n▢\n;;\n[bc]*)\n▢\n;;\nesac",
  "case $mode in\na)\n▢\n;&\nb)\n▢\n;;\nesac",
  "for round in 1 2; do\n▢\ndone",
  "for round in $(seq 2); do\n▢\ndone",
  "i¶=0; while [ $((i¶++)) -lt 2 ]; do\n▢\ndone",
  'f¶() {\n▢\n}\nf¶ "§" "§"',
  'f¶() {\nshift\n▢\n}\nf¶ 3 "§" "§"',
  'try¶() { n=$1; shift; for k in 1 2; do "$@" && return 0; done; }\ntry¶ 2 hive -e "§"\n▢',
];

const { commands } = fc.letrec((tie) => ({
  commands: fc.array(tie("command"), { minLength: 1, maxLength: 3 }),
  command: fc.oneof(
    { maxDepth: 2 },
    { weight: 12, arbitrary: fc.tuple(fc.constantFrom(...CALLS)) },
    { weight: 1, arbitrary: fc.tuple(fc.constantFrom(...HIDDEN_CALLS)) },
    { weight: 8, arbitrary: fc.tuple(fc.constantFrom(...FRAMES), tie("commands"), tie("commands"), tie("commands")) },
  ),
}));

/** It starts with a call that is plain to see, so that no wrapper is refused merely for having none. */
function wrapperOf(list) {
  let count = 0;
  const textOf = (some) =>
    some
      .map(([shape, ...bodies]) =>
        shape
          .replaceAll("¶", String(++count))
          .replace(/§/g, () => `INSERT INTO t${++count} SELECT 1`)
          .replace(/▢/g, () => textOf(bodies.shift())),
      )
      .join("\n");
  return `mode=a; sql="SELECT 0"; set -- "SELECT 1" "SELECT 2"\nhive -e "USE default"\n${textOf(list)}\n`;
}

const { root } = new Repository().write({ ...FILES, "lib.sh": LIBRARY, "bin/.keep": "" });
for (const name of ["hive", "beeline"]) writeFileSync(join(root, "bin", name), CLIENT, { mode: 0o755 });

function writesSentByBash(wrapper, hasFlag, status) {
  const [sent, flag] = [join(root, "sent"), join(root, "flag")];
  for (const file of [sent, flag]) rmSync(file, { force: true });
  if (hasFlag) writeFileSync(flag, "");
  writeFileSync(join(root, "job.sh"), wrapper);
  const env = { PATH: `${root}/bin:${process.env.PATH}`, SENT: sent, STATUS: status };
  spawnSync("bash", ["job.sh"], { cwd: root, env, input: "", timeout: 10_000 });
  const statements = existsSync(sent) ? readFileSync(sent, "utf8").split(";") : [];
  return statements.map((text) => text.trim()).filter((text) => text.startsWith("INSERT"));
}

/** False if the wrapper would be `not-checked`. */
function expectAllWritesPlanned(wrapper) {
  const { problems, sessions } = read(wrapper, { path: "job.sh", files: FILES });
  if (problems.length > 0) return false;
  const planned = sessions.flat().map(({ text }) => text);
  const sent = [false, true].flatMap((hasFlag) =>
    ["0", "1"].flatMap((status) => writesSentByBash(wrapper, hasFlag, status)),
  );
  expect({ wrapper, unplanned: sent.filter((text) => !planned.includes(text)) }).toEqual({ wrapper, unplanned: [] });
  return true;
}

test("every write that bash sends is in the plan, or the job is not checked", () => {
  const numRuns = Number(process.env.WRITEGATE_TEST_RUNS ?? 250);
  let accepted = 0;
  fc.assert(
    fc.property(commands, (list) => {
      if (expectAllWritesPlanned(wrapperOf(list))) accepted++;
    }),
    { seed: 13, numRuns },
  );
  // A reader that refused everything would hold too.
  expect(accepted).toBeGreaterThan(numRuns / 2);
});

test.each(HIDDEN_CALLS)("bash sends a write for %j, and the job is not checked", (shape) => {
  const wrapper = wrapperOf([[shape]]);
  expect(writesSentByBash(wrapper, false, "0")).not.toEqual([]);
  expect(read(wrapper, { path: "job.sh", files: FILES }).problems).not.toEqual([]);
});
