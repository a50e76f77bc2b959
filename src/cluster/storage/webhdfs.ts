import pLimit from "p-limit";
import { z } from "zod";
import { CheckError } from "../../errors.js";
import { byPath, type DataFile, type Directory, type FileSystem, isListed } from "../../model/files.js";
import type { HttpAccess } from "../hadoop-endpoint.js";
import { NameNodes } from "./name-nodes.js";

const Entry = z.object({ pathSuffix: z.string(), type: z.string(), length: z.number(), modificationTime: z.number() });
const Listing = z.object({ FileStatuses: z.object({ FileStatus: z.array(Entry) }) });
const Page = z.object({ DirectoryListing: z.object({ partialListing: Listing, remainingEntries: z.number() }) });
type Entry = z.infer<typeof Entry>;

const PARALLEL_CALLS = 8;
const TRIES_PER_DIRECTORY = 4;
const MISSING = "FileNotFoundException";
/** The exceptions with which Hadoop before 2.8, and some gateways, refuse a paged listing. */
const NO_PAGES = ["IllegalArgumentException", "UnsupportedOperationException", "QueryParamException"];
/** Matches a path up to its first name with `%` or `+`. Hadoop with HDFS-14423 wrongly reports those as missing. */
const DECODED_TWICE = /^([^%+]*\/)([^/]*[%+][^/]*)/;

export class WebHdfs implements FileSystem {
  private readonly nameNodes: NameNodes;
  private readonly limit = pLimit(PARALLEL_CALLS);

  constructor(settings: HttpAccess) {
    this.nameNodes = new NameNodes(settings);
  }

  async list(location: string): Promise<DataFile[] | undefined> {
    const path = pathOf(location);
    const files = await this.walk(path, "");
    if (!files) await this.limit(() => this.confirmMissing(path));
    return files?.sort(byPath);
  }

  async directoriesIn(location: string): Promise<Directory[]> {
    const entries = (await this.entriesOf(`${pathOf(location)}/`)) ?? [];
    const directories = entries.filter(({ type }) => type === "DIRECTORY");
    return directories.map((entry) => ({ name: entry.pathSuffix, modified: entry.modificationTime }));
  }

  async mayWrite(location: string): Promise<boolean> {
    const reply = await this.limit(() => this.nameNodes.get("CHECKACCESS", pathOf(location), { fsaction: "-w-" }));
    if ("body" in reply) return true;
    if ([MISSING, "AccessControlException"].includes(reply.exception)) return false;
    throw new CheckError("connection", `WebHDFS did not say who may write to ${location} (${reply.exception}).`);
  }

  faults(): Promise<string[]> {
    return this.nameNodes.faults();
  }

  close(): void {
    this.nameNodes.close();
  }

  /**
   * A subdirectory may be removed before its turn comes, as by the ACID cleaner. Its parent is then listed again, since
   * merely skipping the subdirectory would miss one that has taken its place.
   */
  private async walk(root: string, below: string): Promise<DataFile[] | undefined> {
    const walked = new Map<string, DataFile[] | undefined>();
    const filesOf = async (entry: Entry): Promise<DataFile[] | undefined> => {
      const path = below + entry.pathSuffix;
      if (entry.type !== "DIRECTORY") return [{ path, bytes: entry.length, modified: entry.modificationTime }];
      const version = `${entry.modificationTime} ${path}`;
      walked.set(version, walked.get(version) ?? (await this.walk(root, `${path}/`)));
      return walked.get(version);
    };
    for (let tries = 1; ; tries++) {
      const entries = await this.limit(() => this.entriesOf(`${root}/${below}`));
      if (!entries) return undefined;
      const visible = entries.filter(({ pathSuffix, type }) => isListed(pathSuffix, type === "DIRECTORY"));
      const found = await Promise.all(visible.map(filesOf));
      const missing = visible[found.indexOf(undefined)];
      if (!missing) return found.flatMap((files) => files ?? []);
      if (tries === TRIES_PER_DIRECTORY) throw lost(`${root}/${below}${missing.pathSuffix}`);
    }
  }

  private async confirmMissing(path: string): Promise<void> {
    const [, parent, name] = DECODED_TWICE.exec(path) ?? [];
    if (!parent || !(await this.entriesOf(parent))?.some(({ pathSuffix }) => pathSuffix === name)) return;
    if (!(await this.entriesOf(`${parent}${name}/`))) throw lost(parent + name);
  }

  private async entriesOf(directory: string): Promise<Entry[] | undefined> {
    const entries: Entry[] = [];
    for (;;) {
      const startAfter = entries.at(-1)?.pathSuffix;
      let reply = await this.nameNodes.get("LISTSTATUS_BATCH", directory, startAfter ? { startAfter } : {});
      if ("exception" in reply && NO_PAGES.includes(reply.exception)) {
        reply = await this.nameNodes.get("LISTSTATUS", directory);
      }
      if ("exception" in reply) {
        if (reply.exception === MISSING) return undefined;
        throw unlistable(directory, reply.message.split("\n")[0] ?? reply.exception);
      }
      const page = Page.safeParse(reply.body).data?.DirectoryListing;
      if (!page) {
        const whole = Listing.safeParse(reply.body).data;
        if (!whole) throw unlistable(directory, "the reply is not a listing.");
        return whole.FileStatuses.FileStatus;
      }
      entries.push(...page.partialListing.FileStatuses.FileStatus);
      if (page.remainingEntries === 0) return entries;
      if (entries.at(-1)?.pathSuffix === startAfter) throw unlistable(directory, "the listing stops short.");
    }
  }
}

/** The path of a location. Hive prints it unescaped, so nothing is decoded here. */
function pathOf(location: string): string {
  const [, scheme = "hdfs", path = ""] = /^(?:(\w+):(?:\/\/[^/]*)?)?(.*?)\/*$/s.exec(location) ?? [];
  if (scheme === "hdfs" || scheme === "viewfs") return path;
  const cause = `${location} is on neither HDFS nor S3`;
  throw new CheckError("refused", `${cause}, and writegate cannot measure ${scheme}: files.`);
}

function lost(directory: string): CheckError {
  if (!DECODED_TWICE.test(directory)) return unlistable(directory, "its parent lists it, but it was not found.");
  const cause = "its parent lists it, but the server loses names that hold % or + (HDFS-14423)";
  const advice = "Have it patched, or waive the job.";
  return new CheckError("connection", `WebHDFS could not list ${directory}: ${cause}. ${advice}`);
}

function unlistable(directory: string, cause: string): CheckError {
  const hint =
    "Check that hive.webhdfs names this cluster's NameNode, and that the account may read there (docs/account.md).";
  return new CheckError("connection", `WebHDFS could not list ${directory}: ${cause.replace(/\.?$/, ".")} ${hint}`);
}
