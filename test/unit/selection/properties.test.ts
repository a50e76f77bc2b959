import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "@jest/globals";
import fc from "fast-check";
import picomatch from "picomatch";
import { GlobIndex } from "../../../src/config/globs.js";
import { readScript } from "../../../src/jobs/sources/read-script.js";
import { temporaryFolder } from "../../support/repository.js";
import { defaults } from "../../support/scripts.js";
import { changed, link, select } from "./selecting.js";

const SEED = 20260301;
const write = (from, end = "") => `INSERT INTO s.o SELECT * FROM ${from} ${end};\n`;
const guarded = (inside, outside) =>
  `INSERT INTO s.o SELECT * FROM t\n-- {% if false %}\n${inside}\n-- {% endif %}\n${outside}\n;`;
const SQL = [
  write("t"),
  `-- a note\n${write("t")}`,
  write("s.top"),
  write("t", "LIMIT ${n}"),
  write("t", "LIMIT {{ n }}"),
  write("t", "\n--ON LIMIT 5\n"),
  guarded("LIMIT 1", ""),
  guarded("", "LIMIT 1"),
  `CREATE VIEW s.own AS SELECT * FROM s.mid; ${write("s.own")}`,
];
const INIT = ["SET hive.merge.tezfiles=true;", "SET hive.merge.tezfiles=false;"];
const WRAPPERS = [
  "hive -f lib/a",
  "d=li; hive -f ${d}b/hop",
  "hive -f /deploy/now/q",
  "hive -i conf/{{ env }}.rc -f lib/b",
  'hive -i "conf/$env.rc" -e "INSERT INTO s.o SELECT * FROM s.top"',
].map((line) => `#!/bin/bash\n${line}\n`);
const view = (name, from) => [
  `CREATE VIEW s.${name} AS SELECT a FROM ${from}`,
  `CREATE VIEW s.${name} AS SELECT b FROM ${from}`,
];

/** What each path of a repository can hold, and the values in its config. */
const CHOICES = {
  "jobs/plain.hql": SQL,
  "jobs/linked.hql": [link("../lib/a"), link("../lib/hop"), link("../now/q"), SQL[0]],
  "jobs/run.sh": WRAPPERS,
  "jobs/run.sql": [...WRAPPERS, link("run.sh")],
  "jobs/lib/a": [null, SQL[2]],
  "lib/a": SQL,
  "lib/b": [...SQL, link("a")],
  "lib/hop": [link("a"), link("b"), link("../now/q")],
  now: [link("v1"), link("v2")],
  "v1/q": SQL,
  "v2/q": SQL,
  "conf/prod.rc": [...INIT, link("test.rc")],
  "conf/test.rc": INIT,
  "conf/all.rc": [INIT[0], link("prod.rc"), link("test.rc")],
  "ddl/top": view("top", "s.mid"),
  "ddl/mid": [...view("mid", "s.low"), null],
  "ddl/low": [link("../lib/low"), "CREATE VIEW s.low AS SELECT ${n} a"],
  "lib/low": view("low", "t"),
  n: ["1", "2"],
  env: ["prod", "test"],
  replace: [{}, { "--ON": "" }],
  varsFile: [[], ["conf/all.rc"]],
};
const JOBS = ["jobs/plain.hql", "jobs/linked.hql", "jobs/run.sh", "jobs/run.sql"];

function filesOf({ n, env, replace, varsFile, ...files }) {
  const config = { jobs: [{ files: "jobs/*" }], schema: "ddl/*", vars: { n, env }, replace, varsFile };
  return { ...files, "writegate.yml": JSON.stringify(config) };
}

/** Reads a real checkout through the operating system, and uses nothing of `src/changes`. */
function programOf(root, job) {
  const textAt = (path) => readFileSync(join(root, path), "utf8");
  const readFile = (path) => (existsSync(join(root, path)) ? { path, bytes: Buffer.from(textAt(path)) } : undefined);
  const { vars, replace, varsFile } = JSON.parse(textAt("writegate.yml"));
  const script = readScript({
    ...defaults,
    file: readFile(job),
    varsFiles: varsFile.map(readFile),
    vars,
    replace,
    readFile,
  });
  expect(script.problems).toEqual([]);
  const texts = script.sessions.flat().map(({ text }) => text.replace(/\s+/g, " "));
  for (const text of texts) {
    const [, name] = /FROM s\.(\w+)/.exec(text) ?? [];
    if (readdirSync(join(root, "ddl")).includes(name)) texts.push(textAt(`ddl/${name}`).replace("${n}", vars.n));
  }
  return texts.join(";");
}

test("whenever a job's rendered program differs, the job runs, and with the base's own files", () => {
  const names = Object.keys(CHOICES);
  const repositories = fc.record(Object.fromEntries(names.map((name) => [name, fc.constantFrom(...CHOICES[name])])));
  const edits = fc.array(fc.tuple(fc.constantFrom(...names), fc.nat()), { minLength: 1, maxLength: 3 });
  const seen = { differs: 0, leftAlone: 0 };
  const property = fc.property(repositories, edits, (base, picks) => {
    const head = { ...base };
    for (const [name, pick] of picks) {
      const others = CHOICES[name].filter((choice) => choice !== base[name]);
      head[name] = others[pick % others.length];
    }
    const repository = changed(filesOf(base), filesOf(head));
    const checkout = temporaryFolder();
    repository.git("clone", "--branch=main", ".", checkout);
    const { jobs } = select(repository);
    for (const path of JOBS) {
      const run = jobs.find((job) => job.path === path)?.run;
      if (!run) seen.leftAlone++;
      if (programOf(checkout, path) === programOf(repository.root, path)) continue;
      seen.differs++;
      expect([path, run && Buffer.from(run.base.file.bytes)]).toEqual([path, readFileSync(join(checkout, path))]);
    }
  });
  fc.assert(property, { seed: SEED, numRuns: 80 });
  expect(Math.min(seen.differs, seen.leftAlone)).toBeGreaterThan(50);
}, 300_000);

test("the index of globs finds what trying each of them finds", () => {
  const pathsOf = (...names) =>
    fc.array(fc.constantFrom(...names), { minLength: 1, maxLength: 3 }).map((parts) => parts.join("/"));
  const names = ["a", "b", "a.sql", "ab.sql", ".a", "a b", "新"];
  const globs = pathsOf(
    ...names,
    "*",
    "**",
    "*.sql",
    "a*",
    "?",
    "{a,b}",
    "[ab]",
    "@(a|b).sql",
    "!(a)",
    "{a/b,b}",
    "a?(b).sql",
  );
  const property = fc.property(fc.uniqueArray(globs), pathsOf(...names), (some, path) => {
    const found = new GlobIndex(some, (glob) => [glob]).ownersOf(".", path);
    expect(found.sort()).toEqual(some.filter((glob) => picomatch(glob, { dot: true })(path)).sort());
  });
  fc.assert(property, { seed: SEED, numRuns: 1000 });
});
