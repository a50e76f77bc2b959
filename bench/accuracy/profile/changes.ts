import { type Case, into, MERGE, ON_MAPREDUCE, reducers, table } from "../cases.js";

/** A job before and after a change. The profile is taken with `base` alone. A SET that changes is part of the SQL. */
export type Change = Case & { base: string };

export const set = (settings: Case["settings"] = {}): string =>
  Object.entries(settings)
    .map(([key, value]) => `SET ${key}=${value};\n`)
    .join("");

/** `edit` is what the change adds to the base's SQL, or gives the changed SQL. */
export const change = (
  name: string,
  layout: string,
  base: string,
  edit: string | ((sql: string) => string),
  more: Partial<Change> = {},
): Change => ({
  name,
  layout,
  base,
  sql: typeof edit === "string" ? `${base} ${edit}` : edit(base),
  ...more,
});

export const swap = (old: string, now: string) => (sql: string) => {
  if (!sql.includes(old)) throw new Error(`There is no ${old} in ${sql}`);
  return sql.replace(old, now);
};
export const withSettings = (settings: Case["settings"]) => (sql: string) => set(settings) + sql;

const CLICK = "click_id bigint, user_id bigint, page string, ts bigint, amount double, agent string";
const CLICKS = "click_id, user_id, page, ts, amount, agent";
const DAY = "src.clicks WHERE dt = '2026-03-01'";
const BY_COUNTRY = table(CLICK, "country string");
const COPY = `${into("country")} SELECT ${CLICKS}, country FROM ${DAY}`;
const GATHERED = `${COPY} DISTRIBUTE BY country`;
const PER_USER = `${into("country")} SELECT user_id, count(*), sum(amount), country FROM ${DAY} GROUP BY country, user_id`;
const TOTALS = table("user_id bigint, clicks bigint, amount double", "country string");
const WITH_CITY = `${into("region")} SELECT ${CLICKS}, name, region FROM src.clicks c JOIN src.cities t ON c.city_id = t.city_id WHERE dt = '2026-03-01'`;
const PAID = `${into("country")} SELECT c.click_id, user_id, fee, reference, country
  FROM src.clicks c JOIN src.payments p ON c.click_id = p.click_id AND c.dt = p.dt WHERE c.dt = '2026-03-01'`;

const clicks: Change[] = [
  change("loses_distribute", BY_COUNTRY, GATHERED, swap(" DISTRIBUTE BY country", "")),
  change("gains_distribute", BY_COUNTRY, COPY, "DISTRIBUTE BY country"),
  change("gains_salt", BY_COUNTRY, GATHERED, ", pmod(hash(user_id), 4)"),
  change("gains_merge", BY_COUNTRY, COPY, withSettings(MERGE)),
  change("spreads_by_user", BY_COUNTRY, GATHERED, swap("BY country", "BY user_id")),
  change("gathered_gains_filter", BY_COUNTRY, GATHERED, swap(" DISTRIBUTE", " AND amount > 100 DISTRIBUTE")),
  change(
    "filtered_loses_distribute",
    BY_COUNTRY,
    `${COPY} AND amount < 20 AND agent RLIKE '^\\\\d' DISTRIBUTE BY country`,
    swap(" DISTRIBUTE BY country", ""),
  ),
  change("other_key", BY_COUNTRY, GATHERED, (sql) =>
    sql.replace("agent, country", "agent, page").replace("BY country", "BY page"),
  ),
  change("totals_more_reducers", TOTALS, set(reducers(1)) + PER_USER, swap("tasks=1", "tasks=12")),
  change(
    "totals_by_page",
    table("page string, clicks bigint", "country string"),
    `${into("country")} SELECT page, count(*), country FROM ${DAY} GROUP BY country, page DISTRIBUTE BY country`,
    (sql) => set(reducers(8)) + sql.replace(" DISTRIBUTE BY country", ""),
  ),
  change(
    "heavy_users_reducers",
    table("user_id bigint, clicks bigint", "dt string", "PARQUET"),
    `${set(reducers(2))}${into("dt = '2026-03-01'")} SELECT user_id, count(*) FROM ${DAY} GROUP BY user_id HAVING count(*) > 3`,
    swap("tasks=2", "tasks=16"),
  ),
  change(
    "latest_gathered",
    BY_COUNTRY,
    `${into("country")} SELECT ${CLICKS}, country FROM (SELECT *, row_number() OVER (PARTITION BY user_id ORDER BY ts DESC, click_id) AS place FROM ${DAY}) ranked WHERE place = 1`,
    "DISTRIBUTE BY country",
  ),
  change(
    "region_loses_distribute",
    table(`${CLICK}, city string`, "region string"),
    `${WITH_CITY} DISTRIBUTE BY region`,
    swap(" DISTRIBUTE BY region", ""),
  ),
  change(
    "capitals_gathered",
    table(`${CLICK}, city string`, "region string"),
    `${WITH_CITY} AND is_capital`,
    "DISTRIBUTE BY region",
  ),
  change(
    "paid_loses_distribute",
    table("click_id bigint, user_id bigint, fee double, reference string", "country string"),
    `${PAID} DISTRIBUTE BY country`,
    swap(" DISTRIBUTE BY country", ""),
  ),
  change(
    "hours_scattered",
    table(CLICK, "dt string, hr string", "PARQUET"),
    `${into("dt = '2026-03-01', hr")} SELECT ${CLICKS}, from_unixtime(ts, 'HH') AS hr FROM ${DAY} DISTRIBUTE BY hr`,
    swap("BY hr", "BY user_id"),
  ),
  change(
    "one_day_small_splits",
    table(CLICK, "dt string"),
    `${into("dt = '2026-03-01'")} SELECT ${CLICKS} FROM ${DAY}`,
    (sql) => `${set(reducers(80))}${sql} DISTRIBUTE BY click_id`,
  ),
  change(
    "one_day_few_reducers",
    table(CLICK, "dt string"),
    `${into("dt = '2026-03-01'")} SELECT ${CLICKS} FROM ${DAY}`,
    (sql) => `${set(reducers(20))}${sql} DISTRIBUTE BY click_id`,
  ),
  change(
    "staged_loses_distribute",
    BY_COUNTRY,
    `CREATE TABLE @out_step STORED AS ORC AS SELECT ${CLICKS}, country FROM ${DAY} AND amount > 50;
    ${into("country")} SELECT * FROM @out_step DISTRIBUTE BY country; DROP TABLE @out_step`,
    swap(" DISTRIBUTE BY country", ""),
  ),
  change("mr_loses_distribute", BY_COUNTRY, GATHERED, swap(" DISTRIBUTE BY country", ""), { settings: ON_MAPREDUCE }),
];

const READING = table(
  "reading_id bigint, sensor_id int, ts bigint, value double, note string",
  "site string",
  "PARQUET",
);
const SITES = `${into("site")} SELECT reading_id, sensor_id, ts, value, note, site FROM src.readings`;

const readings: Change[] = [
  change("sorted_loses_distribute", READING, `${SITES} DISTRIBUTE BY site`, swap(" DISTRIBUTE BY site", "")),
  change("sorted_scattered", READING, SITES, (sql) => `${set(reducers(10))}${sql} DISTRIBUTE BY sensor_id`),
];

const SALE = "sale_id bigint, customer_id bigint, item string, price decimal(8,2)";
const MONTH = "src.sales WHERE dt BETWEEN '2026-03-01' AND '2026-03-30'";
const salesBy = (key: string): string =>
  `${into("part")} SELECT sale_id, customer_id, item, price, ${key} FROM ${MONTH} DISTRIBUTE BY ${key}`;

const sales: Change[] = [
  change("backfill_by_customer", table(SALE, "part string"), salesBy("dt"), swap("BY dt", "BY customer_id")),
  change("channel_to_shop", table(SALE, "part string"), salesBy("channel"), () => salesBy("shop")),
  change(
    "many_mappers",
    table(SALE, "part string", "TEXTFILE"),
    salesBy("channel"),
    (sql) =>
      set({ "tez.grouping.min-size": 200_000, "tez.grouping.split-waves": 30 }) +
      sql.replace(" DISTRIBUTE BY channel", ""),
  ),
  change(
    "many_reducers_salted",
    table(SALE, "part string", "TEXTFILE"),
    salesBy("channel"),
    (sql) => set(reducers(200)) + sql.replace("BY channel", "BY pmod(hash(customer_id), 40), channel"),
  ),
  change("fewer_days", table(SALE, "part string", "TEXTFILE"), salesBy("channel"), swap("03-30", "03-10")),
];

const TRIP = "trip_id string, rider_id bigint, started timestamp, km float, fare decimal(7,2)";
const TRIPS = "trip_id, rider_id, started, km, fare";

const trips: Change[] = [
  change(
    "trips_status_scattered",
    table(TRIP, "day string, status string", "PARQUET"),
    `${into("day, status")} SELECT ${TRIPS}, day, status FROM src.trips WHERE day >= '20260401' DISTRIBUTE BY day, status`,
    (sql) => set(reducers(9)) + sql.replace("BY day, status", "BY rider_id"),
  ),
  change(
    "trips_fleet_gathered",
    table(TRIP, "fleet string"),
    `${into("fleet")} SELECT ${TRIPS}, coalesce(fleet, 'none') AS own FROM src.trips t LEFT JOIN src.drivers d ON t.driver_id = d.driver_id WHERE status = 'done'`,
    "DISTRIBUTE BY own",
  ),
  change(
    "trips_driver_days_reducers",
    table("driver_id int, trips bigint, km double", "day string", "TEXTFILE"),
    `${set(reducers(1))}${into("day")} SELECT driver_id, count(*), round(sum(km), 0), day FROM src.trips WHERE day >= '20260401' GROUP BY driver_id, day`,
    swap("tasks=1", "tasks=7"),
  ),
];

/** The changes on which the method was adjusted, by their data set. */
export const TUNING: Record<string, Change[]> = { clicks, readings, sales, trips };
