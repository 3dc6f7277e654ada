/** electron-builder's hook between copying the app and signing it. */
import { cpSync, existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Arch } from 'electron-builder';
import { root } from '../setup/run.js';
import { addNode } from './node.js';
import { noticesOf } from './notices.js';
import { addVcRuntime } from './vc-runtime.js';

/** `sources` are for a test, which cannot download Node or has no Visual Studio. */
export async function afterPack(context, sources = {}) {
  const [platform, arch] = [context.electronPlatformName, Arch[context.arch]];
  const resources = context.packager.getResourcesDir(context.appOutDir);
  const app = join(resources, 'app.asar.unpacked');

  const libraries = join(app, 'node_modules/onnxruntime-node/bin/napi-v6', platform, arch);
  if (!existsSync(libraries))
    throw new Error(
      `onnxruntime-node has no library for ${platform} on ${arch}, so the app could not train.`,
    );
  if (platform === 'win32') addVcRuntime(libraries, arch, sources.vcRuntime);
  await addNode(join(resources, 'node'), { platform, arch }, sources.node);

  // The app's own manifest is in the archive, and Node must be told that these files are modules.
  const { name, version, type } = JSON.parse(readFileSync(join(root, 'package.json'), 'utf8'));
  writeFileSync(join(app, 'package.json'), `${JSON.stringify({ name, version, type }, null, 2)}\n`);

  const command = platform === 'win32' ? 'whetstone.cmd' : 'whetstone';
  cpSync(join(root, 'build', 'command', command), join(resources, 'bin', command));
  cpSync(join(root, 'LICENSE'), join(resources, 'LICENSE.txt'));
  writeFileSync(join(resources, 'THIRD-PARTY-NOTICES.txt'), noticesOf(app));
}
