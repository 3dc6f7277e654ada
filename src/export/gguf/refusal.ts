import { InputError } from '../../shared/errors';

/** `cause` follows "This model cannot be written as GGUF:". */
export function refuse(cause: string): never {
  throw new InputError(
    `This model cannot be written as GGUF: ${cause}. Export it as merged or onnx instead.`,
  );
}
