/** The parts of packing that need no packing. */
import { cpSync, existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { parse } from 'yaml';
import { appId } from '../../package.json';
import { addNode, NODE_RELEASE } from '../../scripts/package/node.js';
import { addVcRuntime } from '../../scripts/package/vc-runtime.js';
import { folderWith } from '../support/scratch-files';
import { nodeRelease, VC_LIBRARIES, vcRuntime } from './stand-ins';

const LIBRARIES = 'node_modules/onnxruntime-node/bin/napi-v6';
const LINUX = { platform: 'linux', arch: 'x64' };

test('the installer and the shell give Windows the same id, without which it shows no notification', () => {
  expect(parse(readFileSync('electron-builder.yml', 'utf8')).appId).toBe(appId);
});

describe('the bundled Node', () => {
  test('is pinned for just the systems that onnxruntime-node supports', () => {
    const supported = readdirSync(LIBRARIES).flatMap((platform) =>
      readdirSync(join(LIBRARIES, platform)).map((arch) => `${platform.replace('win32', 'win')}-${arch}`),
    );
    expect(Object.keys(NODE_RELEASE.sha256).map((kind) => kind.split('.')[0])).toEqual(supported);
  });

  test.each([
    ['linux-x64.tar.gz', LINUX, 'node'],
    ['win-arm64.zip', { platform: 'win32', arch: 'arm64' }, 'node.exe'],
  ])('comes out of %s with its licence and nothing else', async (kind, target, program) => {
    const folder = folderWith();
    await addNode(folder, target, await nodeRelease(kind));
    expect(readdirSync(folder)).toEqual(['LICENSE', program]);
    expect(readFileSync(join(folder, 'LICENSE'), 'utf8')).toBe("Node's licence");
    expect(readFileSync(join(folder, program), 'utf8')).toBe('a program');
  });

  test('is downloaded once, and again if the kept copy is damaged', async () => {
    const release = await nodeRelease('linux-x64.tar.gz');
    await addNode(folderWith(), LINUX, release);
    await addNode(folderWith(), LINUX, release);
    expect(release.requests).toHaveLength(1);
    writeFileSync(join(release.cache, readdirSync(release.cache)[0]), 'half');
    await addNode(folderWith(), LINUX, release);
    expect(release.requests).toHaveLength(2);
  });

  test('is neither kept nor unpacked when its checksum differs or the download fails', async () => {
    const release = await nodeRelease('linux-x64.tar.gz');
    const folder = join(folderWith(), 'node');
    await expect(addNode(folder, LINUX, { ...release, sha256: NODE_RELEASE.sha256 })).rejects.toThrow(
      /has the checksum \w{64}, and build\/node\.json expects \w{64}/,
    );
    await expect(addNode(folder, LINUX, { ...release, version: '1.2.4' })).rejects.toThrow(
      /could not be downloaded \(status 404\)\. Fetch it another way, and save it as /,
    );
    expect([existsSync(folder), readdirSync(release.cache)]).toEqual([false, []]);
  });
});

describe('the Visual C++ runtime', () => {
  function libraries() {
    const folder = folderWith();
    cpSync(join(LIBRARIES, 'win32', 'x64', 'onnxruntime.dll'), join(folder, 'onnxruntime.dll'));
    return folder;
  }

  test('is copied as far as ONNX Runtime needs it', () => {
    const folder = libraries();
    addVcRuntime(folder, 'x64', vcRuntime());
    expect(readdirSync(folder)).toEqual([...VC_LIBRARIES, 'onnxruntime.dll'].sort());
  });

  test('must be there, and as new as the tools that built ONNX Runtime', () => {
    const folder = libraries();
    expect(() => addVcRuntime(folder, 'x64', '')).toThrow(/was not found\. Install or update Visual Studio/);
    for (const source of [vcRuntime('14.38.33135.0'), folderWith()])
      expect(() => addVcRuntime(folder, 'x64', source)).toThrow(
        /has no \w+\.dll of version 14\.\d+ or later/,
      );
  });
});
