-- ORC, in three days. A caller has one home region and one tariff, and mostly uses towers near home. `detail` is JSON.
CREATE TEMPORARY MACRO draw(n bigint, salt int) (pmod(murmur_hash(murmur_hash(n * 64 + salt)), 1000003) + 0.5D) / 1000003;
CREATE TEMPORARY MACRO home(caller bigint) cast(floor(pow(draw(caller, 81), 2.5) * 22) AS int);
SET mapred.reduce.tasks=9;

DROP TABLE IF EXISTS src.calls;
CREATE TABLE src.calls (
  call_id string, caller bigint, region string, tariff string, tower int, began timestamp, seconds int, charge decimal(9,3),
  outcome string, detail string
) PARTITIONED BY (ds string) STORED AS ORC;
INSERT OVERWRITE TABLE src.calls PARTITION (ds)
SELECT concat('call-', substr(sha1(cast(n AS string)), 1, 18)) AS call_id, 4100000000 + who * 37,
  concat('region ', cast(home(who) AS string)), array('basic', 'basic', 'family', 'family', 'business', 'prepaid')[cast(draw(who, 82) * 6 AS int)],
  if(draw(n, 83) < 0.9, home(who), cast(draw(n, 84) * 22 AS int)) * 150 + cast(pow(draw(n, 85), 2) * 150 AS int),
  from_unixtime(1788220800 + (n DIV 300000) * 86400 + cast(sqrt(draw(n, 86)) * 86400 AS bigint)),
  cast(-ln(draw(n, 87)) * 140 AS int), -ln(draw(n, 87)) * 0.42,
  CASE WHEN draw(n, 88) < 0.8 THEN 'answered' WHEN draw(n, 88) < 0.97 THEN 'missed' ELSE 'dropped' END,
  concat('{"radio":"', array('3g', '4g', '4g', '5g')[cast(draw(n, 89) * 4 AS int)], '","signal":', cast(floor(draw(n, 90) * 60) AS string), '}'),
  cast(date_add('2026-09-01', cast(n DIV 300000 AS int)) AS string)
FROM (SELECT n, cast(pow(draw(n, 80), 1.6) * 90000 AS bigint) AS who FROM src.numbers WHERE n < 900000) drawn
DISTRIBUTE BY call_id;

SET mapred.reduce.tasks=1;
DROP TABLE IF EXISTS src.towers;
CREATE TABLE src.towers STORED AS PARQUET AS
SELECT cast(n AS int) AS tower, concat('vendor-', cast(floor(-ln(draw(n, 91)) / 0.7) AS string)) AS vendor, round(draw(n, 92) * 80, 1) AS height
FROM src.numbers WHERE n < 3300 AND draw(n, 93) < 0.93 DISTRIBUTE BY tower;
