// The GitHub workflows that `init` writes.

/** `configPath` is set only if the config is not in the default place. `dbtFolder` is relative to the repository's root. */
type Needs = { configPath?: string; dbtFolder?: string; usesBothEngines?: boolean; profilePath?: string };

const compileJob = (
  folder: string,
): string => `  # Compiling runs the pull request's macros, which writegate cannot guard. So it is a job of its own, and its only
  # secret is an account that can read the cluster and write nothing. Give it a runner that is not used again.
  dbt-compile:
    runs-on: self-hosted
    timeout-minutes: 30
    permissions:
      contents: read
    env:
      PROJECT: ${JSON.stringify(folder)}
      DBT_ENV_SECRET_USER: \${{ secrets.DBT_READ_ONLY_USER }}
      DBT_ENV_SECRET_PASSWORD: \${{ secrets.DBT_READ_ONLY_PASSWORD }}
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0
          persist-credentials: false
      - name: Compile the base and the head
        # The runner needs dbt, and a profile whose target gives production's schema names.
        env:
          BASE: \${{ github.event.merge_group.base_sha || 'HEAD^1' }}
        run: |
          compile() {
            (cd "$1/$PROJECT" && dbt deps && dbt compile --no-partial-parse)
            cp "$1/$PROJECT/target/manifest.json" "$RUNNER_TEMP/manifests/$2.json"
          }
          mkdir -p "$RUNNER_TEMP/manifests" "$RUNNER_TEMP/base"
          git archive "$BASE" | tar -x -C "$RUNNER_TEMP/base"
          if [ -f "$RUNNER_TEMP/base/$PROJECT/dbt_project.yml" ]; then compile "$RUNNER_TEMP/base" base; fi
          compile . head
      - uses: actions/upload-artifact@v4
        with:
          name: dbt-manifests
          path: \${{ runner.temp }}/manifests
          retention-days: 1

`;

const AFTER_COMPILING = `
    needs: dbt-compile
    # GitHub counts a skipped job as passed, so this one also runs if compiling has failed.
    if: \${{ !cancelled() }}`;

const DOWNLOAD = `
      - uses: actions/download-artifact@v5
        continue-on-error: true
        with:
          name: dbt-manifests
          path: \${{ runner.temp }}/manifests`;

const MANIFESTS = `
          dbt-manifest: \${{ runner.temp }}/manifests/head.json
          dbt-base-manifest: \${{ runner.temp }}/manifests/base.json`;

const SPARK = `
        env:
          WRITEGATE_SPARK_URL: \${{ secrets.SPARK_URL }}
          WRITEGATE_SPARK_USER: \${{ secrets.SPARK_USER }}
          WRITEGATE_SPARK_PASSWORD: \${{ secrets.SPARK_PASSWORD }}`;

const CONNECTION = `
          hive-url: \${{ secrets.HIVE_URL }}
          hive-user: \${{ secrets.HIVE_USER }}
          hive-password: \${{ secrets.HIVE_PASSWORD }}
          webhdfs-url: \${{ secrets.WEBHDFS_URL }}`;

const configInput = (path?: string): string => (path ? `\n          config: ${JSON.stringify(path)}` : "");

const onNewProfile = (path: string): string => `
  # This fills the cache of the embedded Hive, which pull requests then read.
  push:
    paths: [${JSON.stringify(path)}]`;

const ON_CLUSTER = `# It must reach HiveServer2 and WebHDFS.
    runs-on: self-hosted`;

export function starterWorkflow(
  action: string,
  { configPath, dbtFolder, usesBothEngines, profilePath }: Needs = {},
): string {
  const forDbt = (text: string): string => (dbtFolder ? text : "");
  const inputs = `${configInput(configPath)}${profilePath ? "" : CONNECTION}${forDbt(MANIFESTS)}`;
  return `name: writegate

# No paths filter: a required check that is skipped stays pending. With no changed job, this passes at once.
on:
  pull_request:
  merge_group:${profilePath ? onNewProfile(profilePath) : ""}

permissions:
  contents: read
  pull-requests: write

concurrency:
  group: \${{ github.workflow }}-\${{ github.event.pull_request.number || github.ref }}
  cancel-in-progress: true

jobs:
${forDbt(compileJob(dbtFolder ?? ""))}  # Require this job in the branch's protection rule.
  writegate:${forDbt(AFTER_COMPILING)}
    ${profilePath ? "runs-on: ubuntu-latest" : ON_CLUSTER}
    timeout-minutes: 120
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 2${forDbt(DOWNLOAD)}
      - uses: ${action}${usesBothEngines && !profilePath ? SPARK : ""}${inputs && `\n        with:${inputs}`}
`;
}

const compileStep = (folder: string): string => `
      - run: dbt deps && dbt compile
        working-directory: ${JSON.stringify(folder)}`;

/** Takes the profile on a schedule, from the default branch, and proposes it in a pull request. */
export function profileWorkflow(action: string, { configPath, dbtFolder, profilePath }: Needs): string {
  return `name: writegate profile

on:
  schedule:
    - cron: "17 5 * * 1"
  workflow_dispatch:

permissions:
  contents: write
  pull-requests: write

jobs:
  profile:
    # It needs JDK 17, Maven and gh as well. Keep pull requests off this runner, by its runner group.
    ${ON_CLUSTER}
    timeout-minutes: 240
    steps:
      - uses: actions/checkout@v5${dbtFolder ? compileStep(dbtFolder) : ""}
      - uses: ${action}
        with:${configInput(configPath)}
          take-profile: ${JSON.stringify(profilePath)}${CONNECTION}
      # A pull request that this token opens starts no workflow. Close and reopen it, or use an app's token here.
      - name: Propose the new profile
        env:
          GH_TOKEN: \${{ github.token }}
          PROFILE: ${JSON.stringify(profilePath)}
        run: |
          git switch -C writegate-profile
          git add -- "$PROFILE"
          git diff --cached --quiet && exit
          git -c user.name='github-actions[bot]' -c user.email='github-actions[bot]@users.noreply.github.com' \\
            commit -m "Update writegate's profile"
          git push --force origin writegate-profile
          [ -n "$(gh pr list --head writegate-profile)" ] || gh pr create --fill --head writegate-profile
`;
}
