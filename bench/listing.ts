// Lists 100,000 files in 2,000 partitions, and a tenth of them, beside Hadoop's own `fs -ls -R`, and then audits
// them as a table. Each is a process.
import { spawnSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { fileURLToPath } from "node:url";
import { WebHdfs } from "../src/cluster/storage/webhdfs.js";
import { dataFolder } from "../src/sandbox/folders.js";
import { hive4, install } from "../src/sandbox/install.js";
import { javaTool } from "../src/sandbox/java.js";
import { sandbox, sql } from "../test/support/warehouse.js";
import { onSandbox } from "./support/platform.js";
import { remembered } from "./support/remembered.js";

const [DAYS, SHOPS, FILES, ROUNDS] = [10, 200, 50, 3];
const ROOT = "/listing";
const upTo = (count: number): number[] => [...Array(count).keys()];

async function listOnce(url: string, path: string): Promise<void> {
  const files = new WebHdfs({ urls: [url], user: "hive", callTimeoutSeconds: 60 });
  const listed = await files.list(path);
  files.close();
  console.log(JSON.stringify({ files: listed?.length, megabytes: process.resourceUsage().maxRSS / 1000 }));
}

async function fill(day: number): Promise<boolean> {
  const commands = upTo(SHOPS).map((shop) => {
    const directory = `${ROOT}/day=${day}/shop=${shop}`;
    return `dfs -mkdir -p ${directory}; dfs -touchz ${upTo(FILES)
      .map((file) => `${directory}/${file}_0`)
      .join(" ")};`;
  });
  await sql(commands.join("\n"));
  return true;
}

/** The round of median time. */
function timed(program: string, args: string[], exitCode = 0): { seconds: number; output: string } {
  const rounds = upTo(ROUNDS).map(() => {
    const started = performance.now();
    const { status, stdout, stderr } = spawnSync(program, args, { encoding: "utf8", maxBuffer: 2 ** 28 });
    if (status !== exitCode) throw new Error(`${program} exited with ${status}: ${stderr}`);
    return { seconds: (performance.now() - started) / 1000, output: stdout };
  });
  return rounds.sort((a, b) => a.seconds - b.seconds)[ROUNDS >> 1];
}

async function register(): Promise<boolean> {
  await sql(`CREATE EXTERNAL TABLE listing (id int) PARTITIONED BY (day int, shop int) LOCATION '${ROOT}';
    MSCK REPAIR TABLE listing`);
  return true;
}

function compareAudit(listingSeconds: number): void {
  const config = join(dataFolder(), "writegate.yml");
  writeFileSync(config, JSON.stringify({ hive: { url: "sandbox" } }));
  const showMemory = `data:text/javascript,process.on("exit", () => console.log(process.resourceUsage().maxRSS))`;
  const command = ["dist/cli.js", "audit", "default.listing", "--format=json", "--config", config];
  // The table fails, so the time includes its findings and remedies.
  const { seconds, output } = timed(process.execPath, ["--import", showMemory, ...command], 1);
  const [report, kilobytes] = output.split(/\n(?=\d+\n$)/);
  const [{ files }] = JSON.parse(report).tables;
  const ratio = (seconds / listingSeconds).toFixed(2);
  console.log(
    `Audit of ${files} files: ${seconds.toFixed(1)} s in ${Math.round(Number(kilobytes) / 1000)} MB, ${ratio} of listing them.`,
  );
}

async function compare(): Promise<void> {
  for (const day of upTo(DAYS)) await remembered([day, SHOPS, FILES], () => fill(day));
  const { webhdfs } = await sandbox();
  const classPath = [join(dataFolder(), "conf"), ...(await install(hive4(), console.error)).classPath].join(delimiter);
  const times = [`${ROOT}/day=0`, ROOT].map((path) => {
    const own = timed(process.execPath, [fileURLToPath(import.meta.url), webhdfs, path]);
    const hadoop = timed(javaTool("java"), ["-cp", classPath, "org.apache.hadoop.fs.FsShell", "-ls", "-R", path]);
    const { files, megabytes } = JSON.parse(own.output);
    if (files !== hadoop.output.match(/^-/gm)?.length) throw new Error(`Hadoop does not list ${files} files.`);
    const ratio = (own.seconds / hadoop.seconds).toFixed(2);
    console.log(
      `${files} files: ${own.seconds.toFixed(1)} s in ${megabytes.toFixed(0)} MB, ${ratio} of Hadoop's ${hadoop.seconds.toFixed(1)} s`,
    );
    return own.seconds;
  });
  console.log(`Ten times the files take ${(times[1] / times[0]).toFixed(1)} times as long.`);
  await remembered(["table", DAYS, SHOPS], register);
  compareAudit(times[1]);
}

const [url, path] = process.argv.slice(2);
await (url ? listOnce(url, path) : onSandbox("listing", compare));
