// Draws the icons in build/ from the app's mark.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { chromium } from 'playwright-core';
import { ensureChromium, findChromium } from './setup/chromium.js';
import { root } from './setup/run.js';

const LINUX_SIZES = [16, 24, 32, 48, 64, 128, 256, 512];
const WINDOWS_SIZES = [16, 20, 24, 32, 40, 48, 64, 256];
/** The types that hold a PNG. The Finder makes the two smallest plain sizes from the doubled ones. */
const MAC_TYPES = { ic11: 32, ic12: 64, ic07: 128, ic13: 256, ic08: 256, ic14: 512, ic09: 512, ic10: 1024 };
/** An icon in the Dock fills 824 of 1024 points, and casts a shadow in the rest. */
const MAC_STYLE = 'padding: 9.765vw; filter: drop-shadow(0 1vw 1vw #0000004d)';

function ico(images) {
  const directory = Buffer.alloc(6 + 16 * images.length);
  directory.writeUInt16LE(1, 2);
  directory.writeUInt16LE(images.length, 4);
  let offset = directory.length;
  images.forEach((image, index) => {
    const entry = directory.subarray(6 + 16 * index);
    // Width and height, where 0 means 256; then one plane of 32 bits.
    entry.fill(image.readUInt32BE(16) % 256, 0, 2);
    entry.writeUInt16LE(1, 4);
    entry.writeUInt16LE(32, 6);
    entry.writeUInt32LE(image.length, 8);
    entry.writeUInt32LE(offset, 12);
    offset += image.length;
  });
  return Buffer.concat([directory, ...images]);
}

function icnsChunk(type, body) {
  const chunk = Buffer.concat([Buffer.from(`${type}size`), body]);
  chunk.writeUInt32BE(chunk.length, 4);
  return chunk;
}

ensureChromium();
const browser = await chromium.launch({ executablePath: findChromium() });
const mark = readFileSync(join(root, 'src/renderer/logo.svg'), 'utf8');

async function draw(size, style = '') {
  const page = await browser.newPage({ viewport: { width: size, height: size } });
  await page.setContent(`<body style="margin: 0"><div style="display: grid; ${style}">${mark}</div>`);
  return page.screenshot({ omitBackground: true });
}

const save = (name, bytes) => writeFileSync(join(root, 'build', name), bytes);
for (const size of LINUX_SIZES) save(`icons/${size}x${size}.png`, await draw(size));
save('icon.ico', ico(await Promise.all(WINDOWS_SIZES.map((size) => draw(size)))));
const chunks = Object.entries(MAC_TYPES).map(async ([type, size]) =>
  icnsChunk(type, await draw(size, MAC_STYLE)),
);
save('icon.icns', icnsChunk('icns', Buffer.concat(await Promise.all(chunks))));
await browser.close();
