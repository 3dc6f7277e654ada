import { z } from 'zod';
import type { AdapterStart } from '../../shared/recipe';
import { expandTyped } from '../paths';
import { procedure, router } from '../trpc';

export const adapters = router({
  /** Gives what a recipe should hold to start from a PEFT adapter. With no `onModel`, its own base is taken. */
  check: procedure
    .input(
      z.object({
        project: z.string(),
        adapter: z.string().trim().min(1, 'Give a hub id or a folder.'),
        onModel: z.string().optional(),
      }),
    )
    .mutation(({ ctx, input }) => {
      const recipe = ctx.projects.resolve(input.project, {
        model: input.onModel,
        startFrom: { adapter: expandTyped(input.adapter) },
        data: { file: 'unused' },
      });
      return ctx.tasks.job({ kind: 'checkAdapter', recipe, start: recipe.startFrom as AdapterStart });
    }),
});
