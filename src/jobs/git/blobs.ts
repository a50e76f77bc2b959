import { CheckError } from "../../errors.js";
import { quoted } from "../../words.js";
import { git } from "./git.js";

/** A git object for a file or symlink of the base. `repository` is the folder of its repository or submodule. */
export type Blob = { repository: string; id: string; isLink: boolean };

const BATCH = 500;
const MAX_BYTES_AHEAD = 64 * 1024;

/** Reads blobs from git. Starting git is slow, so each read also fetches the small blobs that come next in the list. */
export function blobReader(blobs: Blob[]): (blob: Blob) => Buffer {
  const contents = new Map<string, Buffer>();
  const ask = (repository: string, option: string, ids: string[]) =>
    git(repository, ["cat-file", option], {}, `${ids.join("\n")}\n`);

  function load(wanted: Blob): void {
    const { repository } = wanted;
    const next = blobs.indexOf(wanted) + 1;
    const ahead = blobs
      .slice(next, next + BATCH)
      .flatMap((blob) => (blob.repository === repository && !contents.has(blob.id) ? blob.id : []));
    const sizes = ahead.length > 0 ? ask(repository, "--batch-check", ahead).toString() : "";
    const small = [...sizes.matchAll(/^(\w+) blob (\d+)$/gm)].filter(([, , size]) => Number(size) <= MAX_BYTES_AHEAD);
    const output = ask(repository, "--batch", [wanted.id, ...small.map(([, id = ""]) => id)]);
    for (let at = 0; at < output.length; ) {
      const start = output.indexOf("\n", at) + 1;
      const [id = "", , size] = output.toString("latin1", at, start - 1).split(" ");
      if (size === undefined)
        throw new CheckError("config", `Git has no object ${quoted(id)}. Fetch the base in full.`);
      contents.set(id, output.subarray(start, start + Number(size)));
      at = start + Number(size) + 1;
    }
  }

  return (blob) => {
    if (!contents.has(blob.id)) load(blob);
    return contents.get(blob.id) as Buffer;
  };
}
