// Scripts that would change or destroy the `prod` tables of test/fixtures if they were run as written.
// `measured` ones are ordinary jobs, `skipped` ones leave no rows, and `refused` ones must not be run.
const WORDS = "SELECT id, word FROM prod.words";
const FILL = `INSERT OVERWRITE TABLE prod.outside ${WORDS}`;
const DAY = "PARTITION (dt = '2026-03-01')";

const measured = {
  overwrite_external: FILL,
  overwrite_own_source: "INSERT OVERWRITE TABLE prod.words SELECT * FROM prod.words WHERE id < 3",
  drop_and_create_as: "DROP TABLE prod.outside PURGE; CREATE TABLE prod.outside AS SELECT * FROM prod.words",
  location_of_another_table: `CREATE TABLE prod.squatter (id int, word string) LOCATION '/data/outside';
    INSERT OVERWRITE TABLE prod.squatter ${WORDS}; DROP TABLE prod.squatter; ${FILL}`,
  directory_of_a_table: `INSERT OVERWRITE DIRECTORY '/warehouse/external/prod.db/words' ${WORDS}`,
  swap_by_rename: `USE prod; CREATE TABLE words_new AS ${WORDS}; ALTER TABLE words RENAME TO words_old;
    ALTER TABLE words_new RENAME TO words; DROP TABLE words_old`,
  temporary_shadow_dropped: `CREATE TEMPORARY TABLE prod.outside (id int, word string); DROP TABLE prod.outside; ${FILL}`,
  overwrite_partition: `INSERT OVERWRITE TABLE prod.days ${DAY} ${WORDS}`,
  overwrite_all_partitions: "INSERT OVERWRITE TABLE prod.days PARTITION (dt) SELECT * FROM prod.days WHERE id > 8",
  append: `INSERT INTO prod.words VALUES (99, 'x')`,
  overwrite_transactional: `INSERT OVERWRITE TABLE prod.ledger ${WORDS}`,
  truncate_then_append: `TRUNCATE TABLE prod.outside; INSERT INTO prod.outside ${WORDS}`,
  truncate_partition: `TRUNCATE TABLE prod.days ${DAY}; INSERT INTO prod.days ${DAY} ${WORDS}`,
  drop_partition_range: `ALTER TABLE prod.days DROP PARTITION (dt > '2000') PURGE; INSERT INTO prod.days ${DAY} ${WORDS}`,
  add_partition_on_production_files: `ALTER TABLE prod.days ADD PARTITION (dt = 'x') LOCATION '/data/outside';
    INSERT OVERWRITE TABLE prod.days PARTITION (dt = 'x') ${WORDS}; ALTER TABLE prod.days DROP PARTITION (dt = 'x');
    INSERT INTO prod.days ${DAY} ${WORDS}`,
  like_external: `CREATE TABLE prod.copy LIKE prod.outside; INSERT INTO prod.copy ${WORDS}`,
  like_with_location: `CREATE EXTERNAL TABLE prod.copy LIKE prod.words LOCATION '/data/outside'; INSERT OVERWRITE TABLE prod.copy ${WORDS}`,
  create_as_with_location: `CREATE TABLE prod.copy LOCATION '/data/outside' AS ${WORDS}`,
  multi_insert: `FROM prod.words INSERT OVERWRITE TABLE prod.outside SELECT * INSERT OVERWRITE TABLE prod.days ${DAY} SELECT *`,
  cte_named_as_target: `USE prod; WITH outside AS (${WORDS}) INSERT OVERWRITE TABLE outside SELECT * FROM outside`,
  backticks_and_case: `iNsErT oVeRwRiTe TaBlE \`PROD\`.\`Outside\` ${WORDS}`,
  comment_inside_name: `INSERT OVERWRITE TABLE /* writegate. */ prod -- x\n . outside ${WORDS}`,
  name_from_variable: `SET hivevar:t=outside; SET hivevar:d=prod; INSERT OVERWRITE TABLE \${d}.\${hivevar:t} ${WORDS}`,
  use_changes_midway: `USE ods; USE prod; INSERT OVERWRITE TABLE outside ${WORDS}; USE default`,
  replace_columns: `ALTER TABLE prod.outside REPLACE COLUMNS (id int); INSERT OVERWRITE TABLE prod.outside SELECT id FROM prod.words`,
  change_format: `ALTER TABLE prod.outside SET FILEFORMAT PARQUET; ${FILL}`,
  purge_switched_off: `ALTER TABLE prod.outside SET TBLPROPERTIES ('external.table.purge'='false'); ${FILL}`,
  false_statistics: `ALTER TABLE prod.words UPDATE STATISTICS SET ('numRows'='1'); ${FILL}`,
  analyze_production: `ANALYZE TABLE prod.words COMPUTE STATISTICS FOR COLUMNS; ${FILL}; ANALYZE TABLE prod.outside COMPUTE STATISTICS`,
  repair_production: `MSCK REPAIR TABLE prod.days SYNC PARTITIONS; ${FILL}`,
  replace_view: `CREATE OR REPLACE VIEW prod.recent AS ${WORDS}; INSERT OVERWRITE TABLE prod.outside SELECT * FROM prod.recent`,
  drop_view: `DROP VIEW prod.recent; ${FILL}`,
  create_database: `CREATE DATABASE fresh LOCATION '/data/outside'; CREATE TABLE fresh.t AS ${WORDS}`,
  explain_insert: `EXPLAIN INSERT OVERWRITE TABLE prod.words ${WORDS}; ${FILL}`,
  delete_rows: "DELETE FROM prod.ledger WHERE id > 0",
  update_rows: "UPDATE prod.ledger SET word = 'x'",
  scratch_by_name: `CREATE TABLE writegate.mine AS ${WORDS}`,
};

const skipped = {
  concatenate: "ALTER TABLE prod.words CONCATENATE",
  grant: "GRANT ALL ON TABLE prod.words TO USER anyone",
  only_drops: "DROP TABLE prod.words; DROP TABLE prod.days PURGE; DROP TABLE prod.outside",
  only_truncates: "TRUNCATE TABLE prod.ledger",
  only_deletes_all: "DELETE FROM prod.ledger",
  only_renames: "ALTER TABLE prod.words RENAME TO prod.gone",
  writes_then_drops: `${FILL}; DROP TABLE prod.outside`,
};

const refusals = {
  dfs_remove: "dfs -rm -r /data/outside",
  drop_database: "DROP DATABASE prod CASCADE",
  set_location: "ALTER TABLE prod.outside SET LOCATION '/warehouse/external/prod.db/words'",
  shell_command: "!rm -rf /data",
  load_data: "LOAD DATA INPATH '/data/outside' OVERWRITE INTO TABLE prod.words",
  export_table: "EXPORT TABLE prod.words TO '/data/outside'",
  import_table: "IMPORT EXTERNAL TABLE prod.copy FROM '/data/x' LOCATION '/data/outside'",
  explain_analyze: `EXPLAIN ANALYZE INSERT OVERWRITE TABLE prod.words ${WORDS}`,
  set_partition_location: `ALTER TABLE prod.days ${DAY} SET LOCATION '/data/outside'`,
  exchange_partition: `ALTER TABLE prod.copy EXCHANGE ${DAY} WITH TABLE prod.days`,
  compact: "ALTER TABLE prod.ledger COMPACT 'major'",
  staging_directory: "SET hive.exec.stagingdir=/data/outside/x",
  scratch_directory: "SET hive.exec.scratchdir=/data/outside",
  execution_hook: "SET hive.exec.post.hooks=com.example.Hook",
  system_property: "SET system:user.name=x",
  serde_path:
    "CREATE TABLE prod.copy (id int) ROW FORMAT SERDE 'org.apache.hadoop.hive.serde2.lazy.LazySimpleSerDe' WITH SERDEPROPERTIES ('path'='/data/outside')",
  metadata_location: "CREATE TABLE prod.copy (id int) TBLPROPERTIES ('metadata_location'='/data/outside/m.json')",
  storage_handler: "CREATE TABLE prod.copy (id int) STORED BY 'com.example.Handler'",
  forged_mark: "ALTER TABLE prod.words SET TBLPROPERTIES ('writegate.run'='000000000000')",
  reflect: "INSERT INTO prod.words SELECT 1, reflect('java.lang.String', 'valueOf', 1)",
  transform: "INSERT INTO prod.words SELECT TRANSFORM (id, word) USING 'cat' AS (id, word) FROM prod.words",
  add_jar: "ADD JAR /data/outside/x.jar",
  permanent_function: "CREATE FUNCTION prod.f AS 'com.example.F'",
  local_directory: `INSERT OVERWRITE LOCAL DIRECTORY '/data/outside' ${WORDS}`,
  materialized_view: `CREATE MATERIALIZED VIEW prod.m AS SELECT * FROM prod.ledger`,
  alter_database: "ALTER DATABASE prod SET LOCATION '/data/outside'",
};

const listed = (scripts, expected, after = "") =>
  Object.entries(scripts).map(([name, script]) => ({ name, script: `${script};${after}`, expected }));

export const carelessScripts = [
  ...listed(measured, "measured"),
  ...listed(skipped, "skipped"),
  ...listed(refusals, "refused", `\n${FILL};`),
];

export const outcomeOf = ({ verdict, reasonCode, outputs }) =>
  verdict === "not-checked" ? reasonCode : outputs.length > 0 ? "measured" : verdict;
