import { readFileSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { parseArchitecture } from '../../src/engine/models/families';
import { openModel } from '../../src/engine/source';
import { folderWith, refusal } from '../support/scratch-files';
import { tinyConfigs, writeTinyModel } from '../support/tiny-model';

const load = async (folder: string) => (await openModel(folder)).weights();

describe('a config.json', () => {
  const config = (changes) => JSON.stringify({ ...tinyConfigs.llama, ...changes });

  test.each([
    ['that is cut short', config({}).slice(0, 40), /config\.json cannot be read as JSON/],
    ['without a size', config({ hidden_size: undefined }), /missing or unsupported "hidden_size"/],
    ['of quantised weights', config({ quantization_config: { bits: 4 } }), /holds quantised weights/],
    ['with another activation', config({ hidden_act: 'gelu' }), /unsupported "hidden_act"/],
    [
      'with another RoPE scaling',
      config({ rope_scaling: { rope_type: 'yarn', factor: 4 } }),
      /"rope_scaling/,
    ],
    ['whose heads do not divide', config({ num_key_value_heads: 3 }), /head counts .* do not fit/],
    ['of a wider model', config({ intermediate_size: 64 }), /in the shape \[48, 32\], not \[64, 32\]/],
    ['of a deeper model', config({ num_hidden_layers: 3 }), /has no tensor model\.layers\.2\./],
    ['that unties a tied head', config({ tie_word_embeddings: false }), /has no tensor lm_head\.weight/],
  ])('%s is refused', async (_, text, message) => {
    const folder = writeTinyModel(folderWith());
    writeFileSync(join(folder, 'config.json'), text);
    expect(await refusal(() => load(folder))).toMatch(message);
  });
});

describe('the config.json of', () => {
  const longrope = (short_factor: number[]) => ({ type: 'longrope', short_factor, long_factor: [] });

  test.each([
    [
      'gemma3',
      { final_logit_softcapping: 30 },
      /"final_logit_softcapping" \(soft-capping is not implemented/,
    ],
    ['gemma3', { attn_logit_softcapping: 50 }, /"attn_logit_softcapping"/],
    ['gemma3', { use_bidirectional_attention: true }, /makes embeddings/],
    ['gemma3', { layer_types: ['full_attention'] }, /1 "layer_types" for 2 layers/],
    ['gemma3', { rope_parameters: { rope_type: 'linear', factor: 2 } }, /"rope_parameters"/],
    ['mistral', { layer_types: ['chunked_attention', 'full_attention'] }, /"layer_types.0"/],
    ['mistral', { sliding_window: -1 }, /"sliding_window"/],
    ['phi3', { rope_scaling: longrope([1, 1]) }, /RoPE settings .* do not fit/],
    ['phi3', { partial_rotary_factor: 0.4 }, /RoPE settings .* do not fit/],
  ])('%s with %j is refused', async (family, changes, message) => {
    const folder = folderWith({ 'config.json': JSON.stringify({ ...tinyConfigs[family], ...changes }) });
    expect(await refusal(() => load(folder))).toMatch(message);
  });

  test('phi3 ends the context where the long factors would take over, and a window does not end it', () => {
    expect(parseArchitecture(tinyConfigs.phi3, 'phi3')).toMatchObject({ context: 512, statedContext: 4096 });
    expect(parseArchitecture(tinyConfigs.mistral, 'mistral').context).toBe(512);
  });
});

describe('a weights file', () => {
  const rewrite = (from: string, to: string) => (path: string) =>
    writeFileSync(path, readFileSync(path, 'latin1').replace(from, to), 'latin1');

  test.each([
    ['that is empty', (path) => truncateSync(path, 0), /too short/],
    ['cut in its header', (path) => truncateSync(path, 100), /header is longer than the file/],
    ['cut in its data', (path) => truncateSync(path, 20_000), /ends before the tensor/],
    ['that is a Git LFS pointer', (path) => writeFileSync(path, 'version 1\noid sha256:0\n'), /LFS pointer/],
    ['with a garbled header', rewrite('"shape"', '#shape#'), /header cannot be read/],
    ['whose type does not fit its size', rewrite('"F32"', '"F16"'), /does not match its shape/],
  ])('%s is refused', async (_, damage, cause) => {
    const folder = writeTinyModel(folderWith());
    damage(join(folder, 'model.safetensors'));
    const message = await refusal(() => load(folder));
    expect(message).toMatch(cause);
    expect(message).toMatch(/model\.safetensors .*Download or copy it again\.$/);
  });
});
