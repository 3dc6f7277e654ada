import { parseArchitecture } from '../../src/engine/models/families';
import { initialLayers, layOutLora } from '../../src/engine/lora/layout';
import { adapterConfig, encodeAdapter } from '../../src/engine/lora/peft';
import { decodeSafetensors, encodeSafetensors } from '../../src/engine/weights/safetensors';
import { tinyConfigs } from './tiny-model';

/** The two files of a trained adapter for the tiny llama. `change` may edit its map of tensors. */
export function adapterFiles(base: string, config = {}, change = (_tensors) => {}) {
  const architecture = parseArchitecture(tinyConfigs.llama, 'llama');
  const layout = layOutLora(architecture, { rank: 2, alpha: 6, targets: ['q_proj', 'v_proj'] });
  const layers = initialLayers(layout, 7).map((flat) => flat.map((value, i) => value || Math.sin(i) / 4));
  const stored = decodeSafetensors(Buffer.concat(encodeAdapter(architecture, layout, layers)), 'adapter');
  const tensors = new Map([...stored].map(([key, { dims, read }]) => [key, { dims, data: read() }]));
  change(tensors);
  return {
    'adapter_config.json': JSON.stringify({ ...adapterConfig(layout, base, null), ...config }),
    'adapter_model.safetensors': Buffer.concat(encodeSafetensors(tensors)),
  };
}
