import { InputError } from '../shared/errors';
import { whereCapIs } from '../shared/memory';
import { memoryCap } from './limits';

const WATCH_MS = 100;

/** Aborts, with an InputError as the reason, once this process holds more memory than the cap. */
export function watchMemory(controller: AbortController): void {
  const cap = memoryCap();
  if (cap === Infinity) return;
  const timer = setInterval(() => {
    const used = process.memoryUsage.rss();
    if (used <= cap) return;
    clearInterval(timer);
    controller.abort(
      new InputError(
        `Stopped at ${(used / 1e9).toFixed(2)} GB of memory, above the cap of ${cap / 1e9} GB. ` +
          `Raise the cap ${whereCapIs(false)} and try again, or use a smaller precision, a smaller model or shorter texts.`,
      ),
    );
  }, WATCH_MS).unref();
}
