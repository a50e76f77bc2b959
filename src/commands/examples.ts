const EXAMPLES: Record<string, string[]> = {
  check: ["", "jobs/daily.hql --var dt=2026-03-01", "--base origin/release --format markdown --report report.json"],
  fix: ["", "jobs/daily.hql --var dt=2026-03-01", "--from report.json"],
  plan: ["", "jobs/daily.hql --var dt=2026-03-01"],
  audit: ["sales.orders", "'sales.legacy_*' --recent 7", "'sales.*' --last-report audit.json --report audit.json"],
  profile: ["--out writegate.profile.json", "--out writegate.profile.json --base main"],
  init: ["--action OWNER/writegate@REF", "--profile --action OWNER/writegate@REF"],
  doctor: ["", "--config staging/writegate.yml"],
  sweep: ["--dry-run", "--older-than 0s --format json"],
  sandbox: ["start", 'sql -e "SHOW DATABASES"', "stop"],
};

export function examplesOf(command: string): string {
  const lines = (EXAMPLES[command] ?? []).map((args) => `  writegate ${command} ${args}`.trimEnd());
  return `\nExamples:\n${lines.join("\n")}`;
}
