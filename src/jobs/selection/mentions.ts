import { posix } from "node:path";
import { isProse } from "./unlisted.js";

/** Matches a file name, or a `folder/` that no literal name follows, as in `sql/$name` and `sql/*.hql`. */
const NAME = /[\w.\u0080-\uffff-]{1,255}(?:\/(?![\w.\u0080-\uffff-]+(?![\w.\u0080-\uffff*$?{[-])))?/g;

/**
 * Guesses the dependencies of a job that cannot be parsed. The job is taken to depend on every file whose name appears
 * in its text, and on the files whose names appear in those files in turn.
 */
export class Mentions {
  private readonly byName = new Map<string, string[]>();
  private readonly leadsToChange = new Map<string, boolean>();

  constructor(
    paths: Iterable<string>,
    private readonly isChanged: (path: string) => boolean = () => true,
    private readonly textOf: (path: string) => string = () => "",
  ) {
    for (const path of paths) {
      if (isProse(path)) continue;
      const folders = path.split("/").slice(0, -1);
      for (const name of [posix.basename(path), ...folders.map((folder) => `${folder}/`)])
        if (!this.byName.get(name)?.push(path)) this.byName.set(name, [path]);
    }
  }

  mentionsChange(text: string): boolean {
    return this.namesIn(text).some((name) => this.leadsToChange.get(name) ?? this.search(name));
  }

  /** The files whose own name, or whose folder's, appears in the text. */
  namedIn(text: string): string[] {
    return [...new Set(this.namesIn(text))].flatMap((name) => this.byName.get(name) ?? []);
  }

  private namesIn(text: string): string[] {
    return text.match(NAME)?.filter((name) => this.byName.has(name)) ?? [];
  }

  private search(start: string): boolean {
    const names = new Set([start]);
    for (const name of names) {
      const paths = this.byName.get(name) ?? [];
      if (this.leadsToChange.get(name) || paths.some(this.isChanged)) {
        this.leadsToChange.set(start, true);
        return true;
      }
      for (const next of name.endsWith("/") ? [] : paths.flatMap((path) => this.namesIn(this.textOf(path))))
        if (this.leadsToChange.get(next) !== false) names.add(next);
    }
    for (const name of names) this.leadsToChange.set(name, false);
    return false;
  }
}
