import { createRequire as createBundleRequire } from "node:module";const require = createBundleRequire(import.meta.url);process.noDeprecation ||= true;
import{b as V,e as z,g as Q}from"./chunk-OKME5JO4.js";import{a as X}from"./chunk-3N3X2U4Q.js";import{D as Y,j as x,k as K,l as J,w as O,x as q}from"./chunk-TS2LA73W.js";import{k as G}from"./chunk-I2SK3UEO.js";import"./chunk-ZVTKMMLX.js";import{A as F,E as L,H as M,I as y,J as H,k as I,p as B}from"./chunk-66XNLKEW.js";import{a as ge,b as N,d as ue}from"./chunk-62BVUQXN.js";import{f as Z}from"./chunk-DANYJX6N.js";import{b as U}from"./chunk-UCXBEDHJ.js";import{b as T,f as C}from"./chunk-WACMF3FA.js";import{a as _}from"./chunk-XWN5CSP2.js";import{a as i,f as W}from"./chunk-WG5JM7NA.js";import{mkdirSync as je,realpathSync as ae,writeFileSync as Ae}from"node:fs";import{dirname as De,posix as ce,resolve as A}from"node:path";var p=W(ue(),1);import{posix as be}from"node:path";var Se=`# The workflow passes the URLs as inputs. For local runs, give them here or in the environment.
# hive:
#   url: jdbc:hive2://hive.example.com:10000/default
#   webhdfs: http://namenode.example.com:9870
#   scratchDatabase: writegate`,we=`# Jobs that can run only on Spark are tried there. The workflow passes its URL as WRITEGATE_SPARK_URL.
connections:
  spark:
    engine: spark`;function Ee(e){let n=be.join(e,"target"),o=new p.Document({dbt:{manifest:`${n}/manifest.json`,baseManifest:`${n}/base/manifest.json`}});return o.commentBefore=" The project's models are jobs. These paths serve local runs, and the workflow passes its own.",o.toString({lineWidth:0}).replace(`

`,`
`)}i(Ee,"dbtSection");var Re=`# What the scheduler sets before every job.
# settings:
#   hive.exec.dynamic.partition.mode: nonstrict`,$e=`# These two lines make the check block nothing: findings and unchecked jobs only get a comment.
# Next, once a job's comments look right, make it block what a change makes worse, with an entry under jobs:
#   - { files: path/of/job.hql, failOn: regression, onNotChecked: regression }
failOn: never
onNotChecked: warn`;function ee({files:e,vars:n,needsRunDate:o,schemaUrl:s,usesBothEngines:t,dbtFolder:a}){return`${[s&&`# yaml-language-server: $schema=${s}`,Se,t&&we,a&&Ee(a),e.length>0&&new p.Document({jobs:[{files:e}]}).toString({lineWidth:0}),n.size>0&&ve(n),o&&`# The day from which Airflow's dates are worked out: 2026-03-01, yesterday, or a partitionOf.
runDate:`,Re,$e].flatMap(m=>m?m.trimEnd():[]).join(`

`)}
`}i(ee,"starterConfig");function ve(e){let n=new p.Document({vars:new Map([...e.keys()].map(s=>[s,null]))});n.commentBefore=" Give each a value. For a date, { partitionOf: database.table.column } picks a recent, complete day.";let o=n.get("vars");for(let{key:s,value:t}of(0,p.isMap)(o)?o.items:[]){let[a,...l]=e.get(String((0,p.isScalar)(s)?s.value:s))??[];t.comment=` ${a}${l.length>0?` and ${l.length} more`:""}`}return n.toString({nullStr:"",lineWidth:0}).replace(`

`,`
`)}i(ve,"varsSection");var _e=i(e=>`  # Compiling runs the pull request's macros, which writegate cannot guard. So it is a job of its own, and its only
  # secret is an account that can read the cluster and write nothing. Give it a runner that is not used again.
  dbt-compile:
    runs-on: self-hosted
    timeout-minutes: 30
    permissions:
      contents: read
    env:
      PROJECT: ${JSON.stringify(e)}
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

`,"compileJob"),Te=`
    needs: dbt-compile
    # GitHub counts a skipped job as passed, so this one also runs if compiling has failed.
    if: \${{ !cancelled() }}`,Ne=`
      - uses: actions/download-artifact@v5
        continue-on-error: true
        with:
          name: dbt-manifests
          path: \${{ runner.temp }}/manifests`,ye="\n          dbt-manifest: ${{ runner.temp }}/manifests/head.json\n          dbt-base-manifest: ${{ runner.temp }}/manifests/base.json",Oe=`
        env:
          WRITEGATE_SPARK_URL: \${{ secrets.SPARK_URL }}
          WRITEGATE_SPARK_USER: \${{ secrets.SPARK_USER }}
          WRITEGATE_SPARK_PASSWORD: \${{ secrets.SPARK_PASSWORD }}`;function te(e,{configPath:n,dbtFolder:o,usesBothEngines:s}={}){let t=i(a=>o?a:"","forDbt");return`name: writegate

# No paths filter: a required check that is skipped stays pending. With no changed job, this passes at once.
on:
  pull_request:
  merge_group:

permissions:
  contents: read
  pull-requests: write

concurrency:
  group: \${{ github.workflow }}-\${{ github.event.pull_request.number || github.ref }}
  cancel-in-progress: true

jobs:
${t(_e(o??""))}  # Require this job in the branch's protection rule.
  writegate:${t(Te)}
    # It must reach HiveServer2 and WebHDFS.
    runs-on: self-hosted
    timeout-minutes: 120
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 2${t(Ne)}
      - uses: ${e}${s?Oe:""}
        with:${n?`
          config: ${JSON.stringify(n)}`:""}
          hive-url: \${{ secrets.HIVE_URL }}
          hive-user: \${{ secrets.HIVE_USER }}
          hive-password: \${{ secrets.HIVE_PASSWORD }}
          webhdfs-url: \${{ secrets.WEBHDFS_URL }}${t(ye)}
`}i(te,"starterWorkflow");var se=W(ge(),1);import{posix as k}from"node:path";var ke=/(?:(?:^|\/)(?:tests?\/.*|test_[^/]*)|_test)\.py$/;function re(e){let n=i(r=>k.relative(e.folder,r),"fromConfig"),o=e.files.paths().filter(r=>!n(r).startsWith("../")),s=H(e),t=K(s).find(({folder:r})=>o.includes(k.join(r,x))),a=i(r=>[t?.modelFolders??[],t?.macroFolders??[]].flat().some(c=>B(c,r)),"isOfDbt"),l=o.filter(r=>!a(r)&&!ke.test(r)),m=z(e,l),f=l.filter(r=>Q(e,r)&&!m.some(c=>c.path===r)),h=f.filter(O),E=ie(h.map(n),o.map(n)),d={...e,config:{...e.config,jobs:e.config.jobs.map(r=>({...r,files:E}))}},g=oe({...d,config:{...d.config,runDate:"2026-03-01"}},h),u=ne(g),b=[...g.values()].map(r=>!!X(r));return{jobs:h,globs:E,others:f.filter(r=>!O(r)),vars:u,needsRunDate:[...ne(oe(d,h))].some(([r,c])=>c.length>(u.get(r)?.length??0)),notCovered:m,dbt:t&&{folder:t.folder,models:o.filter(r=>J(r,s)===t).length},usesBothEngines:b.includes(!0)&&b.includes(!1)}}i(re,"discoverJobs");function oe(e,n){let o=n.flatMap(s=>V(s,e,{})).map(({head:s})=>s);return new Map(o.map(s=>[s.path,q(Y(s,{database:"default",allow:G}))]))}i(oe,"scriptsOf");function ne(e){let n=new Map;for(let[o,s]of e)for(let t of s.missingVars)n.get(t)?.push(o)||n.set(t,[o]);return n}i(ne,"missingVars");function ie(e,n,o=1){let s=i(t=>{let a=t.split("/").slice(0,-1);return a.length<o?N(t):`${N(a.slice(0,o).join("/"))}/**/*${k.extname(t)}`},"globOf");return U(e,s).flatMap(t=>{let a=s(t[0]??""),l=(0,se.default)(a,{dot:!0}),m=n.filter(f=>l(f));return t.length*2>m.length?a:ie(t,m,o+1)})}i(ie,"globsFor");var R=".github/workflows/writegate.yml",j="OWNER/writegate@REF";function pt({cwd:e,config:n=y,action:o},{print:s}){let[,t,a]=/^([\w.-]+\/[\w.-]+)@([\w./-]+)$/.exec(o??"")??[];if(o!==void 0&&!t)throw new _("config",`\`--action\` must be written as ${j}.`);let l=F(e,["rev-parse","--show-toplevel"]),m=ae.native(l??e),f=L(m,A(ae.native(e),n)),h={files:M(m,!!l),config:I(),folder:ce.dirname(f)},{jobs:E,globs:d,others:g,vars:u,needsRunDate:b,notCovered:r,dbt:c,usesBothEngines:$}=re(h),me=t&&`https://raw.githubusercontent.com/${t}/${a}/writegate.schema.json`,fe=ee({files:d.length>0||c?d:["**/*.hql"],vars:u,needsRunDate:b,schemaUrl:me,usesBothEngines:$,dbtFolder:c&&(ce.relative(h.folder,c.folder)||".")}),D=le(m,f,fe),pe=te(o??j,{configPath:f===y?void 0:f,dbtFolder:c?.folder,usesBothEngines:$}),S=le(m,R,pe),P=[...u.keys(),...b?["runDate"]:[]],he=[D&&P.length>0&&`In ${f}, give a value to: ${P.join(", ")}.`,c&&`Run \`dbt compile\` in ${c.folder==="."?"this folder":c.folder}, with a target that gives production's schema names.`,"Run `writegate plan`, to see which jobs can be checked and what the others need.",S&&!o&&`In ${R}, replace ${j} with the repository and version of writegate.`,S&&"Add the secrets HIVE_URL, HIVE_USER, HIVE_PASSWORD and WEBHDFS_URL, and a runner that can reach the cluster.",S&&$&&"For the jobs on Spark, add the secrets SPARK_URL, SPARK_USER and SPARK_PASSWORD.",S&&c&&"For dbt, add DBT_READ_ONLY_USER and DBT_READ_ONLY_PASSWORD, of an account that can write nothing. Have the runner's profile read them as DBT_ENV_SECRET_USER and DBT_ENV_SECRET_PASSWORD."].filter(Boolean),de=[`Found ${T(E.length,"job")}${c?`, and a dbt project with ${T(c.models,"model")}`:""}.`,...r.slice(0,10).map(({path:w,reason:v})=>`${w} is not covered. ${v}`),...r.length>10?[`Nor are ${r.length-10} more files, which \`writegate plan\` lists.`]:[],...g.slice(0,10).map(w=>`${w} holds a Hive write, but only SQL, shell and Python files can be checked.`),...g.length>10?[`So do ${g.length-10} more files.`]:[],D?`Wrote ${f}.`:`Kept ${f}, which was already there.`,S?`Wrote ${R}.`:`Kept ${R}, which was already there.`,"",...he.map((w,v)=>`${v+1}. ${w}`)];return s(de.map(Z).join(`
`)),0}i(pt,"runInit");function le(e,n,o){try{return je(De(A(e,n)),{recursive:!0}),Ae(A(e,n),o,{flag:"wx"}),!0}catch(s){let{code:t,syscall:a}=s;if(t==="EEXIST"&&a==="open")return!1;let l="Check the folder and its permissions.";throw new _("config",`${C(n)} cannot be written (${t}). ${l}`)}}i(le,"create");export{pt as runInit};
