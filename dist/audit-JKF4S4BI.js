import { createRequire as createBundleRequire } from "node:module";const require = createBundleRequire(import.meta.url);process.noDeprecation ||= true;
import{a}from"./chunk-EXBWQDM3.js";import"./chunk-3UGVWWNS.js";import"./chunk-U67Z76LF.js";import"./chunk-2GVOYHHC.js";import"./chunk-VKU7VYFD.js";import"./chunk-DANYJX6N.js";import"./chunk-WG5JM7NA.js";export{a as auditReport};
