// Imported before Transformers.js, which keeps the `fetch` that it finds.
globalThis.fetch = (url) => {
  process.exitCode = 1;
  throw new Error(`Transformers.js asked the network for ${url}`);
};
