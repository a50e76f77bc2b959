/** Gives the line, from 1, of any offset in `text`. */
export function lineFinder(text: string): (offset: number) => number {
  const breaks: number[] = [];
  for (let at = text.indexOf("\n"); at >= 0; at = text.indexOf("\n", at + 1)) breaks.push(at);
  return (offset) => countBelow(breaks, offset) + 1;
}

/** How many items of a sorted list are less than `value`, by binary search. */
export function countBelow<Item extends number | string>(sorted: Item[], value: Item): number {
  let low = 0;
  for (let high = sorted.length; low < high; ) {
    const middle = (low + high) >> 1;
    if ((sorted[middle] as Item) < value) low = middle + 1;
    else high = middle;
  }
  return low;
}
