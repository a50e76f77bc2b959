import { into, MERGE, reducers, table } from "../cases.js";
import { type Change, change, set, swap, withSettings } from "./changes.js";

const CALL = "call_id string, caller bigint, began timestamp, seconds int, charge decimal(9,3)";
const CALLS = "call_id, caller, began, seconds, charge";
const DAY = "ds = '2026-09-02'";
const daily = (columns: string, key: string, format = "ORC"): string => table(columns, `ds string, ${key}`, format);
const by = (key: string, value = key, from = "src.calls"): string =>
  `${into(`${DAY}, ${key}`)} SELECT ${CALLS}, ${value} FROM ${from} WHERE ${DAY}`;
const BY_REGION = daily(CALL, "region string");
const BILLS = `${into(`${DAY}, region`)} SELECT caller, count(*), sum(charge), region FROM src.calls WHERE ${DAY} GROUP BY caller, region`;
const BILL = daily("caller bigint, calls bigint, charge decimal(14,3)", "region string", "PARQUET");
const RADIO = by("radio", "get_json_object(detail, '$.radio') AS radio");
const VENDORS = by("vendor", "vendor", "src.calls c JOIN src.towers t ON c.tower = t.tower");
const ALL_DAYS = `${into("ds")} SELECT ${CALLS}, ds FROM src.calls WHERE ds >= '2026-09-01'`;

/** Written after the method was settled, and nothing in it was chosen by looking at these or their data. Keep it so. */
export const HELD_OUT: Record<string, Change[]> = {
  calls: [
    change(
      "calls_sorted_instead",
      BY_REGION,
      `${by("region")} DISTRIBUTE BY region`,
      swap("DISTRIBUTE BY region", "SORT BY began"),
    ),
    change(
      "calls_clustered_by_caller",
      BY_REGION,
      `${set(reducers(6))}${by("region")} DISTRIBUTE BY region`,
      swap("DISTRIBUTE BY region", "CLUSTER BY caller"),
    ),
    change(
      "calls_merge_off",
      daily(CALL, "tariff string", "PARQUET"),
      set(MERGE) + by("tariff"),
      swap("tezfiles=true", "tezfiles=false"),
    ),
    change("calls_merge_on", BY_REGION, by("region"), withSettings(MERGE)),
    change(
      "calls_only_answered",
      daily(CALL, "tariff string"),
      `${by("tariff")} DISTRIBUTE BY tariff`,
      swap(" DISTRIBUTE", " AND outcome = 'answered' DISTRIBUTE"),
    ),
    change(
      "calls_dropped_scattered",
      BY_REGION,
      `${by("region")} AND outcome = 'dropped' DISTRIBUTE BY region`,
      swap(" DISTRIBUTE BY region", ""),
    ),
    change(
      "calls_keyed_by_tower",
      daily(CALL, "part string"),
      `${by("part", "region AS part")} DISTRIBUTE BY part`,
      swap("region AS", "tower DIV 8 AS"),
    ),
    change(
      "calls_keyed_by_outcome",
      daily(CALL, "part string", "TEXTFILE"),
      `${by("part", "tariff AS part")} DISTRIBUTE BY part`,
      swap("tariff AS", "outcome AS"),
    ),
    change("calls_bills_in_parallel", BILL, set(reducers(1)) + BILLS, swap("tasks=1", "tasks=5")),
    change("calls_bills_gathered", BILL, set(reducers(4)) + BILLS, "DISTRIBUTE BY region"),
    change(
      "calls_radio_salted",
      daily(CALL, "radio string"),
      `${set(reducers(24))}${RADIO} DISTRIBUTE BY radio`,
      swap("BY radio", "BY pmod(hash(caller), 2), radio"),
    ),
    change(
      "calls_vendors_scattered",
      daily(CALL, "vendor string", "PARQUET"),
      `${VENDORS} DISTRIBUTE BY vendor`,
      swap(" DISTRIBUTE BY vendor", ""),
    ),
    change(
      "calls_backfill_at_random",
      table(CALL, "ds string"),
      `${ALL_DAYS} DISTRIBUTE BY ds`,
      (sql) => set(reducers(40)) + sql.replace("BY ds", "BY call_id"),
    ),
    change(
      "calls_backfill_map_only",
      table(CALL, "ds string"),
      `${ALL_DAYS} DISTRIBUTE BY ds`,
      swap(" DISTRIBUTE BY ds", ""),
    ),
    change(
      "calls_narrowed",
      table("call_id string, seconds int", "ds string"),
      `${set(reducers(14))}${into(DAY)} SELECT concat(call_id, detail) AS call_id, seconds FROM src.calls WHERE ${DAY} DISTRIBUTE BY call_id`,
      (sql) => sql.replace("concat(call_id, detail) AS call_id", "outcome").replace("BY call_id", "BY seconds"),
    ),
  ],
};
