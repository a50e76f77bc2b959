import { CheckError } from "../../errors.js";
import { quoted } from "../../words.js";
import { git } from "./git.js";

/** A file or link of the base. `repository` is the folder of the repository or submodule that holds it. */
export type Blob = { repository: string; id: string; isLink: boolean };

const BATCH = 500;
const MAX_BYTES_AHEAD = 64 * 1024;

/** Starting git costs more than reading a job, so the small blobs that follow a wanted one are read with it. */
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
