import type { Files, Input } from "./run.js";

const CONFIG = `jobs: [{ files: "jobs/**" }]\nrunDate: 2026-03-01\nvars: { db: dw, dt: "2026-03-01" }\n`;

function sqlOf(job: number, day: string): string {
  const columns = Array.from(
    { length: 20 + (job % 40) },
    (_, n) => `  coalesce(e.metric_${n}, 0) AS m${n}, -- 指标 ${n}`,
  );
  return `-- Job ${job}; runs daily
SET hive.exec.dynamic.partition.mode=nonstrict;
SET hive.merge.tezfiles=true;
SET tez.queue.name=etl;
DROP TABLE IF EXISTS tmp.stage_${job};
CREATE TABLE tmp.stage_${job} STORED AS ORC AS
WITH latest AS (SELECT *, row_number() OVER (PARTITION BY id ORDER BY ts DESC) AS n FROM ods.users WHERE dt = '${day}')
SELECT
${columns.join("\n")}
  u.country
FROM ods.events_${job % 50} e LEFT JOIN latest u ON e.user_id = u.id AND u.n = 1
WHERE e.dt = '${day}' AND e.kind IN ('view', 'click');
INSERT OVERWRITE TABLE \${db}.out_${job} PARTITION (dt = '${day}', country)
SELECT * FROM tmp.stage_${job} DISTRIBUTE BY country;
`;
}

/** Of each ten jobs, five are plain, four are Airflow templates and one is a shell wrapper. */
function jobFile(job: number): [name: string, text: string] {
  if (job % 10 < 5) return [`${job}.hql`, sqlOf(job, "${dt}")];
  if (job % 10 < 9) return [`${job}.sql`, sqlOf(job, "{{ macros.ds_add(ds, -1) }}")];
  return [`${job}.sh`, `#!/bin/bash\ndt=$1\nsql="${sqlOf(job, "$dt")}"\nhive -e "$sql"\n`];
}

export function ordinaryJobs(count: number): Input {
  const files: Files = { "writegate.yml": CONFIG };
  for (let job = 0; job < count; job++) {
    const [name, text] = jobFile(job);
    files[`jobs/${job % 100}/${name}`] = text;
  }
  return { files };
}
