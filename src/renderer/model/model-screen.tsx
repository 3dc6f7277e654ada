import { Stack, Text } from '@mantine/core';
import type { ReactNode } from 'react';
import { DEFAULT_MODEL } from '../../shared/recipe';
import { StartAdapter } from '../adapter/start-adapter';
import { shortModel } from '../common/format';
import { Panel } from '../common/panel';
import { useProject } from '../project/context';
import { StartFromNote } from '../run/start-from-note';
import { ChosenModel } from './chosen-model';
import { ModelList } from './model-list';
import { OtherModel } from './other-model';

export function ModelScreen(): ReactNode {
  const { id, recipe, edit } = useProject();
  const model = typeof recipe.model === 'string' ? recipe.model : undefined;
  return (
    <Stack>
      <StartFromNote />
      <div className="columns">
        <ModelList chosen={model} onChoose={(chosen) => edit({ model: chosen })} />
        <Stack>
          <Panel title="Your model">
            {model ? (
              <ChosenModel key={model} project={id} model={model} />
            ) : (
              <Text size="sm" c="dimmed">
                None is chosen yet. If in doubt, start with {shortModel(DEFAULT_MODEL)}. Choosing one
                downloads nothing.
              </Text>
            )}
          </Panel>
          <OtherModel />
          <StartAdapter />
        </Stack>
      </div>
    </Stack>
  );
}
