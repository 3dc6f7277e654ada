// On Linux, onnxruntime-node's install script downloads CUDA libraries that Whetstone never loads, and where
// it cannot, the whole install fails. Only a setting of the user's turns that off: ours in .npmrc and
// `allowScripts` count in a checkout alone. npm runs this first, so it can supply that setting.
import { writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';

// npm prepares a git URL with a second install, which inherits `--global` and links a temporary clone in our
// place. That cannot be mended from here, and would otherwise end in a broken command or an obscure error.
if (process.env._PACOTE_NO_PREPARE_ && process.env.npm_config_global === 'true') {
  console.error(
    'npm cannot build a git URL during a global install. Run `npm pack URL`, ' +
      'then `npm install -g` with the file that it writes.',
  );
  process.exit(1);
}

// The script's command is `node ./script/install`, which takes a file of that very name before `install.js`.
// It removes itself, so the package stays as it was published. A setting of the user's still wins.
const ONCE = `require('node:fs').rmSync(__filename);
const { env } = process;
if (!Object.keys(env).some((name) => /onnxruntime_node_install/i.test(name))) env.ONNXRUNTIME_NODE_INSTALL = 'skip';
require('./install.js');
`;

if (process.platform === 'linux' && import.meta.url.includes('/node_modules/')) {
  const manifest = createRequire(import.meta.url).resolve('onnxruntime-node/package.json');
  writeFileSync(join(dirname(manifest), 'script', 'install'), ONCE);
}
