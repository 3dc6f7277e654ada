import { basename } from 'node:path';
import { z } from 'zod';
import { chooseCheckpoint, readHeldout, savedSteps } from '../../runs';
import { freeFolder } from '../paths';
import { checkpointSchema, desktop, onRun, procedure, router } from '../trpc';

export const exportRoutes = router({
  /** The checkpoints to choose from, and where to write. */
  choices: onRun.query(({ ctx }) => {
    const { dir } = ctx.run;
    const heldout = readHeldout(dir);
    // With the latest verified, there is a sound one to be the best.
    const checkpoints = savedSteps(dir, true).map((step) => {
      const scored = heldout.find((one) => one.step === step);
      return { step, reward: scored?.reward ?? null, loss: scored?.loss ?? null };
    });
    const before = heldout.find(({ step }) => step === 0);
    return {
      checkpoints,
      best: checkpoints.length > 0 ? chooseCheckpoint(dir, 'best') : null,
      before: { reward: before?.reward ?? null, loss: before?.loss ?? null },
      rows: before?.rows ?? 0,
      folder: freeFolder(ctx.settings.exportsFolder, `${basename(dir)} adapter`),
    };
  }),

  write: onRun.input(z.object({ checkpoint: checkpointSchema, out: z.string() })).mutation(({ ctx, input }) =>
    ctx.tasks.job({
      kind: 'export',
      format: 'peft',
      dir: ctx.run.dir,
      checkpoint: input.checkpoint,
      out: ctx.access.admitTyped(input.out),
    }),
  ),

  reveal: procedure.input(z.object({ path: z.string() })).mutation(({ ctx, input }) => {
    desktop(ctx).reveal(ctx.access.admitTyped(input.path));
  }),
});
