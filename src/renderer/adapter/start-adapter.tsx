import { Button, Checkbox, Stack, Text } from '@mantine/core';
import { useEffect, useEffectEvent, useState, type ReactNode } from 'react';
import type { CheckedAdapter } from '../../shared/recipe';
import { api } from '../api';
import { shortModel } from '../common/format';
import { Panel } from '../common/panel';
import { PathInput } from '../common/path-input';
import { TaskProgress } from '../common/task-progress';
import { useTask } from '../common/use-task';
import { useDraft, useProject } from '../project/context';

/** Sets the project's model and adapter from a PEFT adapter that was trained elsewhere. */
export function StartAdapter(): ReactNode {
  const { id: project, recipe, edit } = useProject();
  const [typed, setTyped] = useDraft('adapter.typed', '');
  const [used, setUsed] = useDraft<CheckedAdapter | undefined>('adapter.used', undefined);
  const [keepsModel, setKeepsModel] = useState(false);
  const task = useTask<CheckedAdapter>(`adapter:${project}`);
  const model = typeof recipe.model === 'string' ? recipe.model : undefined;

  const adopt = useEffectEvent((checked: CheckedAdapter) => {
    edit(checked.settings);
    setUsed(checked);
    setTyped('');
    task.cancel();
  });
  useEffect(() => {
    if (task.result) adopt(task.result);
  }, [task.result]);

  const isInUse = used?.settings.startFrom.adapter === recipe.startFrom?.adapter;
  return (
    <Panel
      title="Start from an adapter"
      hint="An adapter is a small add-on that holds earlier training. Go on from one in PEFT’s LoRA format."
    >
      <form
        onSubmit={(event) => {
          event.preventDefault();
          const onModel = keepsModel ? model : undefined;
          task.start(() => api.adapters.check.mutate({ project, adapter: typed, onModel }));
        }}
      >
        <Stack gap="xs">
          <PathInput
            kind="folder"
            label="Adapter’s id or folder"
            description="An id is downloaded from Hugging Face. The model becomes the one that the adapter was trained on."
            inputWrapperOrder={['label', 'input', 'description', 'error']}
            placeholder="owner/name"
            value={typed}
            onChange={(text) => {
              if (task.error) task.cancel();
              setTyped(text);
            }}
          />
          {model && typed.trim() && (
            <Checkbox
              label={`Keep ${shortModel(model)} as the model`}
              checked={keepsModel}
              onChange={(event) => setKeepsModel(event.currentTarget.checked)}
            />
          )}
          <Button type="submit" variant="default" disabled={task.isBusy || !typed.trim()}>
            Use this adapter
          </Button>
          <TaskProgress task={task} label="Checking the adapter" failure="This adapter cannot be used" />
          {used && isInUse && (
            <Text size="sm" role="status" className="inset verbatim">
              {[
                `Training will start from ${shortModel(used.settings.startFrom.adapter)}.`,
                ...used.notes,
              ].join(' ')}
            </Text>
          )}
        </Stack>
      </form>
    </Panel>
  );
}
