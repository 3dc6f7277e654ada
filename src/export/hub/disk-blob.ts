import { createReadStream } from 'node:fs';
import { buffer } from 'node:stream/consumers';
import type { LocalFile } from './files';

/**
 * A stretch of a file, read no faster than it is sent. On Node 20 the hub library's own reads ahead by
 * gigabytes, because `Readable.toWeb` counts its limit in chunks there.
 */
export class DiskBlob extends Blob {
  constructor(
    private readonly file: LocalFile,
    private readonly start = 0,
    private readonly end = file.bytes,
  ) {
    super([]);
    // Blob declares `size` as a field, which a subclass may not override with a getter.
    Object.defineProperty(this, 'size', { value: end - start });
  }

  async *chunks(): AsyncGenerator<Buffer> {
    if (this.size > 0) yield* createReadStream(this.file.path, { start: this.start, end: this.end - 1 });
  }

  override slice(start = 0, end = this.size): DiskBlob {
    return new DiskBlob(this.file, this.start + start, Math.min(this.start + end, this.end));
  }

  override stream(): ReturnType<Blob['stream']> {
    const chunks = this.chunks();
    return new ReadableStream({
      async pull(controller) {
        const next = await chunks.next();
        if (next.done) controller.close();
        else controller.enqueue(new Uint8Array(next.value));
      },
      async cancel() {
        await chunks.return(undefined);
      },
    });
  }

  override async arrayBuffer(): Promise<ArrayBuffer> {
    return new Uint8Array(await buffer(this.chunks())).buffer;
  }
}
