import { createRequire as createBundleRequire } from "node:module";const require = createBundleRequire(import.meta.url);process.noDeprecation ||= true;
import{l as H,m as T,s as A}from"./chunk-YEOAMYW5.js";import"./chunk-QGSSEBX5.js";import{i as D}from"./chunk-MSFRUIFX.js";import{b as W}from"./chunk-UCXBEDHJ.js";import{a as oe,b as d,c as ne,g as x,m as _,r as F,s as N,t as w}from"./chunk-FJTRQ5R6.js";import"./chunk-5BEWKN27.js";import{c as R}from"./chunk-MG3HPRXE.js";import"./chunk-BOO6NTRD.js";import{b as I,f as O}from"./chunk-VKU7VYFD.js";import{f as L}from"./chunk-DANYJX6N.js";import{a as g}from"./chunk-JB7Z7ZI3.js";import{a,f as j}from"./chunk-WG5JM7NA.js";import{mkdirSync as le,realpathSync as K,writeFileSync as he}from"node:fs";import{dirname as fe,posix as me,resolve as b}from"node:path";var h=j(ne(),1);var se=`# The workflow passes the URLs as inputs. For local runs, give them here or in the environment.
# hive:
#   url: jdbc:hive2://hive.example.com:10000/default
#   webhdfs: http://namenode.example.com:9870
#   scratchDatabase: writegate`,ie=`# What the scheduler sets before every job.
# settings:
#   hive.exec.dynamic.partition.mode: nonstrict`,ae=`# Findings only warn. Remove this line once they look right, and new or worse ones will fail.
failOn: never`;function C({files:t,vars:r,needsRunDate:o,schemaUrl:n}){return`${[n&&`# yaml-language-server: $schema=${n}`,se,new h.Document({jobs:[{files:t}]}).toString({lineWidth:0}),r.size>0&&ce(r),o&&`# The day from which Airflow's dates are worked out, such as 2026-03-01.
runDate:`,ie,ae].flatMap(i=>i?i.trimEnd():[]).join(`

`)}
`}a(C,"starterConfig");function ce(t){let r=new h.Document({vars:new Map([...t.keys()].map(n=>[n,null]))});r.commentBefore=" Give each a value. For a date, { partitionOf: database.table.column } picks a recent, complete day.";let o=r.get("vars");for(let{key:n,value:e}of(0,h.isMap)(o)?o.items:[]){let[i,...s]=t.get(String((0,h.isScalar)(n)?n.value:n))??[];e.comment=` ${i}${s.length>0?` and ${s.length} more`:""}`}return r.toString({nullStr:"",lineWidth:0}).replace(`

`,`
`)}a(ce,"varsSection");function U(t,r){return`name: writegate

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
  # Require this job in the branch's protection rule.
  writegate:
    # It must reach HiveServer2 and WebHDFS.
    runs-on: self-hosted
    timeout-minutes: 120
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 2
      - uses: ${t}
        with:${r?`
          config: ${JSON.stringify(r)}`:""}
          hive-url: \${{ secrets.HIVE_URL }}
          hive-user: \${{ secrets.HIVE_USER }}
          hive-password: \${{ secrets.HIVE_PASSWORD }}
          webhdfs-url: \${{ secrets.WEBHDFS_URL }}
`}a(U,"starterWorkflow");var B=j(oe(),1);import{posix as V}from"node:path";var q=/\.(?:[hs]ql|q|hive|sh|bash|ksh)(?:\.j2|\.jinja2?)?$/i;function G(t){let r=a(s=>V.relative(t.folder,s),"fromConfig"),o=t.files.paths().filter(s=>!r(s).startsWith("../")),n=o.filter(s=>A(t,s)),e=n.filter(s=>q.test(s)),i=M({...t,config:{...t.config,runDate:"2026-03-01"}},e);return{jobs:e,globs:J(e.map(r),o.map(r)),others:n.filter(s=>!q.test(s)),vars:i,needsRunDate:[...M(t,e)].some(([s,c])=>c.length>(i.get(s)?.length??0))}}a(G,"discoverJobs");function M(t,r){let o=new Map;for(let{head:n}of r.flatMap(e=>H(e,t,{})))for(let e of D(T(n,{database:"default",allow:R})).missingVars)o.get(e)?.push(n.path)||o.set(e,[n.path]);return o}a(M,"missingVars");function J(t,r,o=1){let n=a(e=>{let i=e.split("/").slice(0,-1);return i.length<o?d(e):`${d(i.slice(0,o).join("/"))}/**/*${V.extname(e)}`},"globOf");return W(t,n).flatMap(e=>{let i=n(e[0]??""),s=(0,B.default)(i,{dot:!0}),c=r.filter(l=>s(l));return e.length*2>c.length?i:J(e,c,o+1)})}a(J,"globsFor");var f=".github/workflows/writegate.yml",v="OWNER/writegate@REF";function Ae({cwd:t,config:r=w,action:o},{print:n}){let[,e,i]=/^([\w.-]+\/[\w.-]+)@([\w./-]+)$/.exec(o??"")??[];if(o!==void 0&&!e)throw new g("config",`\`--action\` must be written as ${v}.`);let s=_(t,["rev-parse","--show-toplevel"]),c=K.native(s??t),l=F(c,b(K.native(t),r)),z={files:N(c,!!s),config:x(),folder:me.dirname(l)},{jobs:Q,globs:$,others:m,vars:y,needsRunDate:S}=G(z),X=e&&`https://raw.githubusercontent.com/${e}/${i}/writegate.schema.json`,Y=C({files:$.length>0?$:["**/*.hql"],vars:y,needsRunDate:S,schemaUrl:X}),k=P(c,l,Y),Z=U(o??v,l===w?void 0:l),p=P(c,f,Z),E=[...y.keys(),...S?["runDate"]:[]],ee=[k&&E.length>0&&`In ${l}, give a value to: ${E.join(", ")}.`,"Run `writegate plan`, to see which jobs can be checked and what the others need.",p&&!o&&`In ${f}, replace ${v} with the repository and version of writegate.`,p&&"Add the secrets HIVE_URL, HIVE_USER, HIVE_PASSWORD and WEBHDFS_URL, and a runner that can reach the cluster."].filter(Boolean),te=[`Found ${I(Q.length,"job")}.`,...m.slice(0,10).map(u=>`${u} holds a Hive write, but only SQL and shell files can be checked.`),...m.length>10?[`So do ${m.length-10} more files.`]:[],k?`Wrote ${l}.`:`Kept ${l}, which was already there.`,p?`Wrote ${f}.`:`Kept ${f}, which was already there.`,"",...ee.map((u,re)=>`${re+1}. ${u}`)];return n(te.map(L).join(`
`)),0}a(Ae,"runInit");function P(t,r,o){try{return le(fe(b(t,r)),{recursive:!0}),he(b(t,r),o,{flag:"wx"}),!0}catch(n){let{code:e,syscall:i}=n;if(e==="EEXIST"&&i==="open")return!1;throw new g("config",`${O(r)} cannot be written (${e}). Check the folder and its permissions.`)}}a(P,"create");export{Ae as runInit};
