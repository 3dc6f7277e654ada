/** What llama.cpp concludes about tokens from names, since the format has no place for it. */

export const TOKEN_TYPES = { normal: 1, unknown: 2, control: 3, userDefined: 4, unused: 5, byte: 6 } as const;

/** Some of the tokens that end generation by their text alone: those that builds old and new agree on. */
export const KNOWN_ENDS = [
  '<|eot_id|>',
  '<|eom_id|>',
  '<|im_end|>',
  '<|end|>',
  '<end_of_turn>',
  '<|endoftext|>',
];

/** In a model with this in its name, every added token but `KEEP_SPACE` swallows the white space after it. */
export const STRIPPING_NAME = /phi-?3/i;
export const KEEP_SPACE = ['<unk>', '<s>', '<|endoftext|>'];
/** Such a model does not load without these. */
const NEEDED_TO_STRIP = [...KEEP_SPACE, '</s>'];

export function canStrip(tokens: readonly string[]): boolean {
  return NEEDED_TO_STRIP.every((token) => tokens.includes(token));
}

/** A value for `general.name` that turns the swallowing on or off, whatever the user called the model. */
export function nameFor(name: string, strips: boolean): string {
  if (strips) return STRIPPING_NAME.test(name) ? name : `${name} (phi3)`;
  return name.replace(/(phi)-?3/gi, '$1 3');
}
