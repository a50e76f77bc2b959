// Measures what a column's values cost, from some of them. No value, and no bound on one, is in the result.
import { deflateRawSync } from "node:zlib";
import { total } from "../numbers.js";
import type { Shape } from "./format.js";
import { countingOf, type Form, formOfType } from "./forms.js";
import { isCollection } from "./types.js";

const FORMS: Form[] = ["number", "date", "time"];
const [MOST_BITS, MOST_DECIMALS] = [50, 9];
/** The share of the values that must have a form, or of the steps that must not fall. */
const NEARLY_ALL = 0.95;

const mean = (numbers: number[]): number => total(numbers) / numbers.length || 0;
const quantile = (numbers: number[], share: number): number =>
  numbers.toSorted((a, b) => a - b)[Math.floor(share * numbers.length)] ?? 0;
const toHalves = (value: number): number => Math.round(2 * value) / 2;

/** `values` are as text, without NULLs, in the order of their file. A collection's are JSON. */
export function shapeOf(type: string, values: string[]): Shape {
  const length = Math.round(mean(values.map((value) => value.length)));
  const hasForm = (form: Form): boolean => {
    const { pattern } = countingOf(form);
    // A longer run of digits cannot be counted exactly, and costs what any text does.
    const fits = (value: string): boolean => pattern.test(value) && (form !== "number" || value.length < 16);
    return values.length > 0 && values.filter(fits).length >= NEARLY_ALL * values.length;
  };
  const ofText = formOfType(type) || isCollection(type) ? undefined : FORMS.find(hasForm);
  const form = formOfType(type) ?? ofText;
  if (form) return { length, form: ofText, ...countedShape(form, values) };

  const distinct = [...new Set(values)];
  const bits = Math.round((8 * deflateRawSync(distinct.join("")).length) / Math.max(1, distinct.length));
  return { length, bits, items: isCollection(type) ? toHalves(mean(values.map(itemsIn))) : undefined };
}

function countedShape(form: Form, values: string[]): Pick<Shape, "bits" | "decimals" | "rises"> {
  const places = form === "number" ? values.map((value) => /\.(\d*[1-9])/.exec(value)?.[1]?.length ?? 0) : [];
  const decimals = Math.min(MOST_DECIMALS, quantile(places, 0.9));
  const counts = values.map(countingOf(form, decimals).toCount).filter(Number.isFinite);
  const steps = counts.slice(1).map((count, at) => count - (counts[at] ?? 0));
  const [ups, downs] = [steps.filter((step) => step > 0), steps.filter((step) => step < 0)];
  const rises = ups.length > 20 && ups.length >= NEARLY_ALL * (ups.length + downs.length);
  // Of evenly spread numbers, three in four differ from their neighbour by under half of their range.
  const span = rises ? quantile(ups, 0.5) : 2 * quantile([...ups, ...downs].map(Math.abs), 0.75);
  const bits = Math.min(MOST_BITS, toHalves(Math.log2(Math.max(1, span))));
  return { bits, decimals: decimals || undefined, rises: rises || undefined };
}

/** Hive prints a map's keys without quotes if they are numbers, so this counts commas and does not parse. */
function itemsIn(json: string): number {
  let inner = json.replace(/"(?:[^"\\]|\\.)*"/g, "_").slice(1, -1);
  while (/[[{][^[\]{}]*[\]}]/.test(inner)) inner = inner.replace(/[[{][^[\]{}]*[\]}]/g, "_");
  return inner ? inner.split(",").length : 0;
}
