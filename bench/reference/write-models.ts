/** Writes the tiny seeded models, adapters and batch that tiny_models.py turns into fixtures. */
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { layOutLora } from '../../src/engine/lora/layout';
import { adapterConfig, encodeAdapter } from '../../src/engine/lora/peft';
import { readArchitecture } from '../../src/engine/models/families';
import {
  randomLayers,
  referenceBatch,
  referenceCases,
  referenceLora,
} from '../../tests/support/reference-cases';
import { writeTinyModel } from '../../tests/support/tiny-model';

const root = process.argv[2];
if (!root) throw new Error('Usage: tsx bench/reference/write-models.ts FOLDER');

for (const [name, options] of Object.entries(referenceCases)) {
  const model = writeTinyModel(join(root, name, 'model'), options);
  const architecture = readArchitecture(model, name);
  const layout = layOutLora(architecture, referenceLora);
  const adapter = join(root, name, 'adapter');
  mkdirSync(adapter, { recursive: true });
  writeFileSync(
    join(adapter, 'adapter_model.safetensors'),
    Buffer.concat(encodeAdapter(architecture, layout, randomLayers(layout))),
  );
  writeFileSync(join(adapter, 'adapter_config.json'), JSON.stringify(adapterConfig(layout, model, null)));
  writeFileSync(join(root, name, 'batch.json'), JSON.stringify(referenceBatch));
}
