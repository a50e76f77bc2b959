import { sameCode } from "../../../src/jobs/sources/fingerprint.js";
import { holdsHiveWrite } from "../../../src/jobs/sources/holds-write.js";
import { fileOf } from "../../support/scripts.js";

const same = (path, before, after) => sameCode(fileOf(path, before), fileOf(path, after));

test.each([
  ["a.hql", "SELECT a,b FROM s", "\ufeff-- it's new;\r\nSELECT a, /* x */ b\r\n  FROM s;"],
  ["a.hql", "SET a=1", "SET  a = 1;"],
  ["a.hql", "SELECT '{{ ds }}'", "-- note\nSELECT '{{ ds }}'"],
  ["a.sh", 'hive -e "USE a"', '# note\n\nhive   -e "USE a" # more'],
])("in %s, %j is the same code as %j", (path, before, after) => {
  expect(same(path, before, after)).toBe(true);
});

test.each([
  ["a.hql", "SELECT a FROM s", "SELECT /*+ COALESCE(1) */ a FROM s"],
  ["a.hql", "SELECT 'a b'", "SELECT 'a  b'"],
  ["a.hql", "SELECT '-- a'", "SELECT '-- b'"],
  ["a.hql", "SELECT ab", "SELECT a b"],
  ["a.hql", "USE a{{ b }}", "USE a {{ b }}"],
  ["a.hql", "-- {% if a %}\nUSE a\n-- {% endif %}", "-- {% if b %}\nUSE a\n-- {% endif %}"],
  ["a.hql", "SELECT '{{ a.replace('--', '') }}' FROM s", "SELECT '{{ a.replace('--', '') }}' FROM t"],
  ["a.sh", "hive --hivevar a=1 -f a.hql", "hive --hivevar a=2 -f a.hql"],
  ["a.sh", "hive <<EOF\nUSE a\nEOF", "hive <<EOF\nUSE b\nEOF"],
  ["a.sh", 'hive -e "USE ${a:-x}"', 'hive -e "USE ${a:-y}"'],
  ["a.hql", Buffer.from([0xb1]), Buffer.from([0xb2])],
])("in %s, %j differs from %j", (path, before, after) => {
  expect(same(path, before, after)).toBe(false);
});

test.each([
  ["a.hql", "INSERT INTO dw.t (id, note) SELECT 1, 2", true],
  ["a.sql", "insert\n  overwrite table t select 1", true],
  ["a.sql", "CREATE TABLE t STORED AS ORC AS\nSELECT 1", true],
  ["dag.py", 'hql = "INSERT INTO t PARTITION (dt) SELECT 1"', true],
  ["a.sql", "hive <<EOF\nINSERT OVERWRITE TABLE t SELECT 1\nEOF", true],
  ["a.sql", "-- INSERT OVERWRITE TABLE t\nSELECT 'INSERT OVERWRITE x'", false],
  ["a.sql", "INSERT INTO users VALUES (1)", false],
  ["a.sh", "# insert overwrite table t", false],
])("whether %s with %j holds a Hive write", (path, text, expected) => {
  expect(holdsHiveWrite(fileOf(path, text))).toBe(expected);
});
