/** The small files, where Transformers.js reads them differently from Transformers. */
import { readTokenizerFiles } from '../../engine/text/files';
import { withUnicodeClasses } from '../../engine/text/pre-tokenizer';
import type { Subject } from '../format';
import { CONFIG_FILE, jsonText, modelConfig, textFiles, TOKENIZER_CONFIG } from '../model-files';
import { VARIANTS } from './names';

function config({ trained, quant }: Subject<'onnx'>, dataFiles: number): object {
  const { layers, kvHeads, headSize } = trained.model.architecture;
  const { dtype, file } = VARIANTS[quant];
  return {
    ...modelConfig(trained, 'float32'),
    // The library knows no defaults, and finds the cache by these.
    num_hidden_layers: layers,
    num_key_value_heads: kvHeads,
    head_dim: headSize,
    'transformers.js_config': { dtype, use_external_data_format: { [file]: dataFiles } },
  };
}

/** By file name. */
export async function settingsFiles(
  subject: Subject<'onnx'>,
  dataFiles: number,
): Promise<Map<string, string | Uint8Array>> {
  const { files: base, tokenizer } = subject.trained.model;
  const files = await textFiles(subject.trained);
  const { definition, specialTokens } = await readTokenizerFiles(base.folder);
  // The library reads added tokens only here, and has its own idea of a digit and of a space.
  const pre_tokenizer = withUnicodeClasses(definition.pre_tokenizer);
  files.set('tokenizer.json', JSON.stringify({ ...definition, pre_tokenizer }));
  const settings = {
    ...(JSON.parse(files.get(TOKENIZER_CONFIG) as string) as object),
    // As plain strings, and with those of special_tokens_map.json, which it does not read.
    ...specialTokens,
    add_bos_token: tokenizer.encode('').length > 0,
    // Its default would take the space out of " ." in an answer.
    clean_up_tokenization_spaces: false,
  };
  files.set(TOKENIZER_CONFIG, jsonText(settings));
  return files.set(CONFIG_FILE, jsonText(config(subject, dataFiles)));
}
