name: writegate
description: Fails a pull request when a changed Hive or Spark SQL job would write small files.
branding:
  icon: database
  color: orange

# Only the token has a default. Any other would arrive as an input, and override the config file.
inputs:
  github-token:
    description: "Writes the comment, which needs `pull-requests: write`. With an empty one, no comment is written."
    default: ${{ github.token }}
  config:
    description: The path of the config. Without it, writegate.yml at the top of the repository.
  hive-url:
    description: The JDBC URL as Beeline takes it, or `sandbox`. It wins over the environment, and over the config and its profile.
  hive-user:
    description: The account that runs the jobs.
  hive-password:
    description: That account's password. Pass it from a secret.
  webhdfs-url:
    description: The WebHDFS URL. For several NameNodes, put commas between them.
  webhdfs-token:
    description: A delegation token for WebHDFS, in place of a Kerberos ticket. Pass it from a secret.
  dbt-manifest:
    description: The path of the manifest.json that `dbt compile` wrote for the pull request. It wins over the config.
  dbt-base-manifest:
    description: The path of the one that it wrote for the base.
  take-profile:
    description: The path at which to write a profile of the cluster, in place of checking changed jobs.
  audit:
    description: Tables to audit as they stand, such as `sales.* ods.events`, in place of checking changed jobs.
  connection:
    description: For an audit, which of the config's connections has the tables.
  recent:
    description: For an audit, how many of the latest days to judge.
  last-report:
    description: For an audit, the path of the last JSON report. Only what is new or worse since then fails.
  comment-key:
    description: Tells apart the comments of several writegate steps that share a config.

outputs:
  verdict:
    description: "`pass`, `fail` or `not-checked`."
  report:
    description: The path of the JSON report.

runs:
  using: node24
  main: dist/action.js
  post: dist/post.js
