import { type Document, isAlias, isCollection, isMap, isNode, isPair, isScalar, type Node } from "yaml";

const MAX_VALUES = 1_000_000;
/** Toward MAX_VALUES, a long string counts as one more value for each this many characters. */
const VALUE_LENGTH = 50;

export type Fault = "BAD_ALIAS" | "DUPLICATE_KEY" | "TOO_MANY_VALUES";

/**
 * Replaces each YAML alias with its anchored node, and refuses duplicate keys. The yaml library can do both, but in
 * quadratic time, and it limits how often an anchor is used rather than how large the expansion is.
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
      // An anchor has no size yet only if this alias lies inside it, which would expand without end.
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
