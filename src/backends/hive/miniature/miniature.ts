import { createHash } from "node:crypto";
import { CheckError } from "../../../errors.js";
import { type Overrides, type Settings, withOverrides } from "../../../model/settings.js";
import type { SampleSettings } from "../../../model/variant.js";
import { size } from "../../../words.js";
import type { Cluster } from "../../live/connection/cluster.js";
import type { Session } from "../../live/dialect.js";
import type { Attempt } from "../../live/method/method.js";
import type { Design } from "../design/design.js";
import { asOwnQuery } from "../own-query.js";
import type { Source } from "../plan/expression.js";
import { render } from "../plan/expression.js";
import { needsUncombinedFiles } from "../sampler/splitting.js";
import { areFarApart } from "../sampler/tasks.js";
import { reducersFor } from "../tasks/engine.js";
import { engineOf } from "../tasks/index.js";
import { maySet } from "../whitelist.js";
import { copyRows } from "./copy.js";
import { leastUnits, type Rated, rowsIn, rowsKept } from "./rates.js";
import { matching, thinning } from "./row-filter.js";
import { type Rows, rowsOf } from "./rows.js";
import type { Miniature, MiniatureStore } from "./store.js";

export type MiniatureContext = {
  cluster: Cluster;
  store: MiniatureStore;
  session: Session;
  /** The session's own. */
  settings: Settings;
  sample: SampleSettings;
  attempt: Attempt;
  designs: ReadonlyMap<Source, Design>;
  progress: (message: string) => void;
};

/** Those of the statement that reads a source hold for its copy too. */
const SPLITTING =
  /^(?:tez\.grouping\.|mapreduce\.input\.fileinputformat\.split\.|hive\.(?:tez\.)?input\.format$|hive\.exec\.orc\.split\.strategy$|hive\.execution\.engine$)/;

/** A miniature of this design: a kept one if its source is unchanged and it holds enough, or else a new one. */
export async function miniatureOf(design: Design, shop: MiniatureContext): Promise<Miniature> {
  const { source } = design;
  const { session, store, sample, attempt } = shop;
  const leader =
    "leader" in design ? design.leader : [source, ...design.peers].sort((a, b) => b.bytes - a.bytes || a.id - b.id)[0];
  const leading =
    leader && "source" in leader ? leader : leader && leader !== source ? shop.designs.get(leader) : undefined;
  const led = leading && (await miniatureOf(leading, shop));
  const splitting = splittingOf(source, sample);
  const demand = { writers: mostWriters(source), boost: attempt.boost };
  const isUncombined = needsUncombinedFiles(source.settings);
  const fingerprint = fingerprintOf(design, [splitting, led?.name, attempt.isPlain, isUncombined]);
  const suffices = ({ columns, units }: Miniature): boolean =>
    units >= leastUnits(demand) && source.columns.every((name) => columns.includes(name));
  const kept = await store.find(session, fingerprint, sample.keepForSeconds, suffices);
  if (kept) return kept;

  shop.progress(`Sampling ${source.table.name} (${size(source.bytes)})`);
  const overrides = {
    ...splitting,
    "hive.auto.convert.join": true,
    "hive.auto.convert.join.noconditionaltask.size": 2 ** 26,
  };
  return asOwnQuery(session, shop.settings, overrides, async (settings) => {
    const name = store.newName(fingerprint, sample.keepForSeconds);
    const picking = { ...shop, settings, filtered: !attempt.isPlain };
    const { from, ...choice } =
      "leader" in design
        ? await matching(design, led as Miniature, picking)
        : await thinning(design, demand, led, picking);
    requireAffordable(source, choice.strata, sample);
    const { mappers, ...copy } = await copyRows(shop.cluster, session, name, source, from, isUncombined);
    const miniature = {
      version: 1 as const,
      name,
      builtAt: Date.now(),
      columns: source.columns,
      units: leastUnits(demand),
      ...choice,
      ...copy,
      mapperShare: mapperShareOf(mappers, source, splitting, sample),
    };
    await store.add(session, fingerprint, miniature, sample.keepForSeconds);
    return miniature;
  });
}

function splittingOf({ settings, bytes }: Source, { slots }: SampleSettings): Overrides {
  const own = Object.entries(settings).filter(([key]) => SPLITTING.test(key));
  return { ...Object.fromEntries(own), ...engineOf(settings).onProductionQueue(settings, bytes, slots) };
}

/** A copy that could not be given production's splits had the mappers that its own queue had room for. */
function mapperShareOf(
  mappers: number | undefined,
  { files, table, settings }: Source,
  splitting: Overrides,
  { slots }: SampleSettings,
): number {
  if (!mappers || Object.keys(splitting).every((key) => !key.startsWith("tez.") || maySet(settings, key))) return 1;
  const [engine, production] = [engineOf(settings), withOverrides(settings, splitting)];
  const wanted = engine.mappers(engine.piecesOf({ files, inputFormat: table.inputFormat }, production), production);
  // With no `slots`, production's queue has endless room, so it never has fewer mappers than this one.
  if (!slots && mappers > wanted) return 1;
  return areFarApart(mappers, wanted) ? mappers / wanted : 1;
}

/** Whatever the job's last stage is, so that one miniature serves the base, the head and a fix. */
function mostWriters({ files, estimate, settings }: Source): number {
  return Math.max(
    engineOf(settings).mappers(
      files.map(({ bytes }) => bytes),
      settings,
    ),
    reducersFor(estimate.bytes, settings),
  );
}

function fingerprintOf(design: Design, more: unknown): string {
  const { source } = design;
  const lookups = "leader" in design ? [] : design.lookups;
  const rows: Rows = rowsOf(source, lookups, true);
  const picking =
    "leader" in design
      ? design.on.map(({ own, leader }) => [render(own), render(leader)])
      : [
          [design.keys, design.unit, design.groups].map((list) => list?.map(rows.sql)),
          design.maySkipKeys,
          design.isJoined,
          design.peers.length,
        ];
  const inputs = [source, ...lookups.map(({ partner }) => partner.source)].map(({ table, files }) => [
    table.columns,
    table.viewQuery,
    files,
  ]);
  return createHash("sha256")
    .update(JSON.stringify([rows.from, picking, inputs, more]))
    .digest("hex")
    .slice(0, 16);
}

function requireAffordable(source: Source, strata: Rated[], { maxSizeBytes }: SampleSettings): void {
  const bytes = (source.bytes * rowsKept(strata)) / Math.max(1, source.estimate.rows, rowsIn(strata));
  if (bytes <= maxSizeBytes) return;
  const cause = `A miniature of ${source.table.name} that keeps the job's groups whole would take about ${size(bytes)}`;
  throw new CheckError(
    "unprojectable",
    `${cause}. Raise sample.maxSize on the base branch, or name a finer sample.unit.`,
  );
}
