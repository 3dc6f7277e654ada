/**
 * The runtime works back from the nodes that nothing reads, the last one first. In this order it makes each result as soon as it
 * can, while the operands are still in the processor's cache, and does not hold those until the end.
 */
export function earliestResultsFirst<Node extends Record<'input' | 'output', string[]>>(
  nodes: readonly Node[],
): Node[] {
  const depths = new Map<string, number>();
  const depthOf = (value: string): number => depths.get(value) ?? 0;
  for (const { input, output } of nodes) depths.set(output[0], 1 + Math.max(0, ...input.map(depthOf)));
  const isRead = new Set(nodes.flatMap(({ input }) => input));
  const results = nodes.filter(({ output }) => !isRead.has(output[0]));
  return [
    ...nodes.filter(({ output }) => isRead.has(output[0])),
    ...results.sort((a, b) => depthOf(b.output[0]) - depthOf(a.output[0])),
  ];
}
