import { posix } from "node:path";
import { Document, isMap, isScalar, type Node } from "yaml";

/** What `writegate init` found in the repository. `vars` maps each variable to the jobs that use it. */
type Starter = {
  files: string[];
  vars: Map<string, string[]>;
  needsRunDate: boolean;
  schemaUrl?: string;
  usesBothEngines?: boolean;
  /** The folder of a dbt project, relative to the config. */
  dbtFolder?: string;
  /** The path of the profile, relative to the config. */
  profile?: string;
};

const CLUSTER = `# The workflow passes the URLs as inputs. For local runs, give them here or in the environment.
# hive:
#   url: jdbc:hive2://hive.example.com:10000/default
#   webhdfs: http://namenode.example.com:9870
#   scratchDatabase: writegate`;

const SPARK = `# Jobs that can run only on Spark are tried there. The workflow passes its URL as WRITEGATE_SPARK_URL.
connections:
  spark:
    engine: spark`;

function dbtSection(folder: string): string {
  const target = posix.join(folder, "target");
  const document = new Document({
    dbt: { manifest: `${target}/manifest.json`, baseManifest: `${target}/base/manifest.json` },
  });
  document.commentBefore =
    " The project's models are jobs. These paths serve local runs, and the workflow passes its own.";
  return document.toString({ lineWidth: 0 }).replace("\n\n", "\n");
}

const SETTINGS = `# What the scheduler sets before every job.
# settings:
#   hive.exec.dynamic.partition.mode: nonstrict`;

const BLOCKS_NOTHING = `# These two lines make the check block nothing: findings and unchecked jobs only get a comment.
# Next, once a job's comments look right, make it block what a change makes worse, with an entry under jobs:
#   - { files: path/of/job.hql, failOn: regression, onNotChecked: regression }
failOn: never
onNotChecked: warn`;

/** The config that `init` writes. Variables are left empty, since a guessed date could pass a job on the wrong data. */
export function starterConfig({
  files,
  vars,
  needsRunDate,
  schemaUrl,
  usesBothEngines,
  dbtFolder,
  profile,
}: Starter): string {
  const sections = [
    schemaUrl && `# yaml-language-server: $schema=${schemaUrl}`,
    profile && `# Checks use this file, which \`writegate profile\` writes, and no cluster.\nprofile: ${profile}`,
    CLUSTER,
    usesBothEngines && SPARK,
    dbtFolder && dbtSection(dbtFolder),
    files.length > 0 && new Document({ jobs: [{ files }] }).toString({ lineWidth: 0 }),
    vars.size > 0 && varsSection(vars),
    needsRunDate &&
      "# The day from which Airflow's dates are worked out: 2026-03-01, yesterday, or a partitionOf.\nrunDate:",
    SETTINGS,
    BLOCKS_NOTHING,
  ];
  return `${sections.flatMap((section) => (section ? section.trimEnd() : [])).join("\n\n")}\n`;
}

function varsSection(vars: Starter["vars"]): string {
  const document = new Document({ vars: new Map([...vars.keys()].map((name) => [name, null])) });
  document.commentBefore =
    " Give each a value. For a date, { partitionOf: database.table.column } picks a recent, complete day.";
  const map = document.get("vars");
  for (const { key, value } of isMap(map) ? map.items : []) {
    const [first, ...others] = vars.get(String(isScalar(key) ? key.value : key)) ?? [];
    (value as Node).comment = ` ${first}${others.length > 0 ? ` and ${others.length} more` : ""}`;
  }
  return document.toString({ nullStr: "", lineWidth: 0 }).replace("\n\n", "\n");
}
