import { build, ensureBuilt } from './setup/build.js';

// npm runs `prepare` twice for a git URL, and again for every `npm pack`.
if (process.argv.includes('--if-stale')) ensureBuilt();
else build();
