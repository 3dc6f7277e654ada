import { Alert, Anchor, Button, Group } from '@mantine/core';
import { GitFork } from 'lucide-react';
import type { ReactNode } from 'react';
import { useRuns } from '../api';
import { useProject } from '../project/context';
import { hrefOf } from '../route';

/** Says that the open project begins with a checkpoint or an adapter, and lets it stop doing so. Nothing for any other project. */
export function StartFromNote(): ReactNode {
  const { recipe, edit } = useProject();
  const runs = useRuns().data;
  if (!recipe.startFrom) return null;
  const { run: dir, adapter, checkpoint = 'best' } = recipe.startFrom;
  const parent = runs?.find((run) => run.dir === dir);
  const which = typeof checkpoint === 'number' ? `step ${checkpoint}` : `the ${checkpoint} checkpoint`;
  return (
    <Alert role="note" aria-label={adapter ? 'Adapter' : 'Fork'} icon={<GitFork />} py="sm">
      <Group justify="space-between" wrap="nowrap">
        <span className="verbatim">
          Training starts from {adapter ? 'the adapter' : `${which} of`}{' '}
          {parent ? (
            <Anchor inherit underline="always" href={hrefOf({ screen: 'run', id: parent.id })}>
              {parent.title}
            </Anchor>
          ) : (
            (adapter ?? dir)
          )}
          , so the model and the size of the adapter must stay the same.
        </span>
        <Button
          variant="default"
          size="compact-sm"
          flex="none"
          onClick={() => edit({ startFrom: undefined })}
        >
          Start from the base model
        </Button>
      </Group>
    </Alert>
  );
}
