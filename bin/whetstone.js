#!/usr/bin/env node
import { existsSync } from 'node:fs';

const cli = new URL('../out/main/cli.js', import.meta.url);

// An install with scripts turned off skips the build, which only a checkout can make up for.
if (!existsSync(cli)) {
  const builder = new URL('../scripts/setup/build.js', import.meta.url);
  if (!existsSync(builder)) {
    console.error('Whetstone was installed from git with scripts turned off, so it was not built.');
    console.error('Install it again without --ignore-scripts.');
    process.exit(1);
  }
  (await import(builder.href)).build();
}
await import(cli.href);
