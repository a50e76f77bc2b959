// What a wrapper takes from outside its own commands: sourced files, properties, the environment, and loop ranges.
import { describe, expect, test } from "@jest/globals";
import { read, reasonsOf, sent } from "../../support/scripts.js";
import { EXPLOSIVE_WRAPPERS } from "../../support/shapes.js";

const path = "jobs/job.sh";
const write = (table) => `INSERT INTO ${table} SELECT 1`;
const call = (table) => `hive -e "${write(table)}"`;

describe("a sourced file of the repository", () => {
  const files = {
    "conf/env.sh": "FULL=1\nDB=dev\nTABLE=$DB.t",
    "lib.sh": `[ -n "$LOADED" ] && return\nLOADED=1\n. lib.sh\nload() { hive -f "sql/$1.hql"; }\nunused() { ${call("u")}; }`,
    "sql/b.hql": write("b"),
    "last.sh": `${call("$1")}; return; ${call("never")}`,
  };

  test.each([
    [`FULL=0; source conf/env.sh; if [ $FULL = 1 ]; then ${call("a")}; fi`, {}, ["a"]],
    [`TABLE=x; . "$(dirname "$0")/../conf/env.sh"; ${call("$TABLE")}`, {}, ["dev.t"]],
    [`. conf/env.sh; ${call("$TABLE")}`, { DB: "prod" }, ["prod.t"]],
    [`. /opt/etl/lib.sh; ${call("a")}; load b`, {}, ["a", "b"]],
    [`set -- a; . last.sh c; ${call("$1")}`, {}, ["c", "a"]],
    [`echo "TABLE=made" > /tmp/env; . /tmp/env; ${call("$TABLE")}`, {}, ["made"]],
  ])("is read in %j", (wrapper, vars, tables) => {
    expect(sent(wrapper, { path, files, vars })).toEqual(tables.map(write));
  });

  test("has its problems reported on the line that sources it", () => {
    const broken = { "lib.sh": "\n\n\nspark-submit app.jar" };
    expect(reasonsOf(`${call("a")}\n. lib.sh`, { path, files: broken })).toEqual([
      expect.stringMatching(/^Line 2: spark-submit/),
    ]);
  });
});

test.each(["source /opt/site/env.sh", 'eval "$(site-settings)"', "export $(site-settings)", ". broken.sh"])(
  "after %j, no branch is ruled out by an earlier value",
  (unread) => {
    const branches = `[ $FULL = 1 ] && ${call("a")}; [[ $FULL = 1 ]] && ${call("b")}; case $FULL in 1) ${call("c")};; esac`;
    const wrapper = `FULL=0; ${unread}; ${branches}; FULL=0; [ $FULL = 1 ] && ${call("d")}`;
    expect(sent(wrapper, { path, files: { "broken.sh": "if (" } })).toEqual(["a", "b", "c"].map(write));
  },
);

test("HIVE_OPTS and a properties file give settings, which the command line overrides", () => {
  const wrapper = `export HIVE_OPTS="$HIVE_OPTS --hiveconf mapred.reduce.tasks=900"; ${call("a")}
    spark-sql --conf spark.sql.shuffle.partitions=2 --properties-file spark.conf -e "${write("b")}"`;
  const files = { "spark.conf": "spark.sql.shuffle.partitions 1\nspark.yarn.keytab etl.keytab" };
  expect(sent(wrapper, { path, files })).toEqual([
    "SET mapred.reduce.tasks=900",
    write("a"),
    "SET spark.sql.shuffle.partitions=1",
    "SET spark.sql.shuffle.partitions=2",
    write("b"),
  ]);
});

test.each([
  ["for h in {0..2}", {}, [0, 1, 2]],
  ["for h in $(seq 2)", {}, [1, 2]],
  ["for h in `seq 3 4`", {}, [3, 4]],
  ["for ((h = 0; h < 2; h++))", {}, [0, 1]],
  ["for ((h=1;h<=2;h++))", {}, [1, 2]],
  ["for h in {0..2}", { h: "7" }, [7]],
])("%s, with the vars %j, makes its rounds", (header, vars, rounds) => {
  const wrapper = `${header}; do ${call("t$h")}; done`;
  expect(sent(wrapper, { path, vars })).toEqual(rounds.map((round) => write(`t${round}`)));
});

test("a range that only bounds retries makes one call", () => {
  expect(sent(`for try in {1..300}; do ${call("a")} && break; sleep 5; done`, { path })).toEqual([write("a")]);
});

test.each([
  'source /opt/lib.sh; usage() { echo "usage: loads the Hive table"; exit 1; }',
  "source /opt/lib.sh; check_hive_status() { echo ok; }; check_status $? hive",
  `echo "${write("a")}" | ts; $MYSQL_CMD -e "INSERT INTO runs VALUES (1)"`,
  `-- ${write("old")}`,
  'log() { echo "[hive] $*"; }; export -f log',
  `source /opt/lib.sh; write_log "${write("a")}"; send_alert "failed" a.hql`,
])("%j sends nothing to a client", (code) => {
  expect(read(`${code}\n${call("a")}`, { path }).problems).toEqual([]);
});

test.each(Object.entries(EXPLOSIVE_WRAPPERS))("a wrapper is refused, with its limit, for %s", (_, code) => {
  expect(reasonsOf(`${code}\n${call("a")}`, { path })).toEqual([expect.stringContaining("limit of 5 MiB")]);
});

test("a client that an unknown program is given with standard input stops the job", () => {
  expect(reasonsOf("retry 3 hive < query", { path })).toEqual([expect.stringContaining("A client is run through")]);
});
