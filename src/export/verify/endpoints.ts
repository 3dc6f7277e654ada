/** The origins of the servers that a reward's settings name, at any depth. */
export function endpointsOf(settings: unknown): string[] {
  if (typeof settings !== 'object' || settings === null) return [];
  const found = Object.entries(settings).flatMap(([key, value]) =>
    key === 'url' && typeof value === 'string' && URL.canParse(value)
      ? new URL(value).origin
      : endpointsOf(value),
  );
  return [...new Set(found)];
}
