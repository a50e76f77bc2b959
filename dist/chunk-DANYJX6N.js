import { createRequire as createBundleRequire } from "node:module";const require = createBundleRequire(import.meta.url);process.noDeprecation ||= true;
import{a as r}from"./chunk-WG5JM7NA.js";function i(n){return n.replace(/[\p{Cc}\u2028\u2029\u202a-\u202e\u2066-\u2069]/gu,t=>t==="	"?t:t===`
`?"\\n":`\\u${t.charCodeAt(0).toString(16).padStart(4,"0")}`)}r(i,"printable");var o=r(n=>n.split(/\r?\n/).map(i).join(`
`),"printableLines"),e=r(n=>n.replace(/^((?:[^\S\n\r\u2028\u2029]|\u0085)*):(?=:)/gm,"$1\\:").replace(/##(?=\w*\[)/g,"##\\"),"withoutCommands"),u=r((n,t)=>n.length>t?`${n.slice(0,t-1)}\u2026`:n,"clipped"),s=r(n=>n.replace(/\s+/g,t=>t.includes(`
`)?" ":t),"oneLine"),g=r(n=>e(i(s(n))),"logLine");export{i as a,o as b,e as c,u as d,s as e,g as f};
