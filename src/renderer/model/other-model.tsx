import { Button, Stack } from '@mantine/core';
import { useMutation } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { api, queryClient } from '../api';
import { Panel } from '../common/panel';
import { PathInput } from '../common/path-input';
import { Problem } from '../common/problem';
import { useDraft, useProject } from '../project/context';

export function OtherModel(): ReactNode {
  const { id: project, edit } = useProject();
  const [typed, setTyped] = useDraft('model.typed', '');
  const check = useMutation({
    mutationFn: () => api.models.check.mutate({ project, model: typed }),
    onSuccess: (model) => {
      edit({ model });
      setTyped('');
      return queryClient.invalidateQueries({ queryKey: ['models'] });
    },
  });

  return (
    <Panel
      title="Another model"
      hint="Any Llama, Qwen2, Qwen3, Gemma 3, Mistral, Phi-3 or GPT-2 model in safetensors format."
    >
      <form
        onSubmit={(event) => {
          event.preventDefault();
          check.mutate();
        }}
      >
        <Stack gap="xs">
          <PathInput
            kind="folder"
            label="Hub id or folder"
            description="Checking an id fetches its settings and tokenizer from Hugging Face, but no weights."
            inputWrapperOrder={['label', 'input', 'description', 'error']}
            placeholder="owner/name"
            value={typed}
            onChange={(text) => {
              check.reset();
              setTyped(text);
            }}
          />
          <Button type="submit" variant="default" loading={check.isPending} disabled={!typed.trim()}>
            Check and use
          </Button>
          <Problem title="This model cannot be used" message={check.error?.message} />
        </Stack>
      </form>
    </Panel>
  );
}
