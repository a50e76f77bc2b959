import { type Document, isAlias, isCollection, isMap, isNode, isPair, isScalar, type Node } from "yaml";

const MAX_VALUES = 1_000_000;
/** A long text counts as one value for each this many characters. */
const VALUE_LENGTH = 50;

export type Fault = "BAD_ALIAS" | "DUPLICATE_KEY" | "TOO_MANY_VALUES";

/**
 * Puts each anchored node in the place of its aliases, and refuses a key that is given twice. The library searches
 * the document for each alias and the map for each key, and limits an anchor's uses and not what they expand to.
 */
export function resolveAliases(document: Document, refuse: (fault: Fault, offset: number) => never): void {
  const anchors = new Map<string, Node>();
  const sizes = new Map<Node, number>();
  let total = 0;
  const refuseAt = (fault: Fault, node: Node): never => refuse(fault, node.range?.[0] ?? 0);

  function count(values: number, node: Node): void {
    total += values;
    if (total > MAX_VALUES) refuseAt("TOO_MANY_VALUES", node);
  }

  function resolved(node: unknown): unknown {
    if (isPair(node)) return Object.assign(node, { key: resolved(node.key), value: resolved(node.value) });
    if (!isNode(node)) return node;
    if (isAlias(node)) {
      const target = anchors.get(node.source) ?? refuseAt("BAD_ALIAS", node);
      // A node that has no size yet holds this alias, and so has no end.
      count(sizes.get(target) ?? Infinity, node);
      return target;
    }
    const before = total;
    if (node.anchor) anchors.set(node.anchor, node);
    count(1 + (isScalar(node) ? Math.floor(String(node.value).length / VALUE_LENGTH) : 0), node);
    if (isMap(node)) refuseRepeats(node.items.map(({ key }) => key));
    if (isCollection(node)) node.items = node.items.map(resolved);
    if (node.anchor) sizes.set(node, total - before);
    return node;
  }

  function refuseRepeats(keys: unknown[]): void {
    const seen = new Set<unknown>();
    for (const key of keys.filter(isScalar)) {
      if (seen.has(key.value)) refuseAt("DUPLICATE_KEY", key);
      seen.add(key.value);
    }
  }

  resolved(document.contents);
}
