import { Button, Checkbox, Group, Stack, Text, Title } from '@mantine/core';
import { useSessionStorage } from '@mantine/hooks';
import { useQuery } from '@tanstack/react-query';
import { Download } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { EXPORT_QUANTS, type ExportFormatId, type ExportReport, type Quant } from '../../shared/export';
import { api, type Outputs } from '../api';
import { Panel } from '../common/panel';
import { PathInput } from '../common/path-input';
import { Problem } from '../common/problem';
import { TaskProgress } from '../common/task-progress';
import type { Task } from '../common/use-task';
import { NumberChoice, PurposeChoice } from './format-choice';

interface ExportFormProps {
  /** The run's. */
  id: string;
  choices: Outputs['exports']['choices'];
  checkpoint: number;
  task: Task<ExportReport>;
}

interface Draft {
  format: ExportFormatId;
  quant?: Quant;
  typed?: string;
}

export function ExportForm({ id, choices, checkpoint, task }: ExportFormProps): ReactNode {
  const [draft, setDraft] = useSessionStorage<Draft>({
    key: `export-form:${id}`,
    defaultValue: { format: 'gguf' },
    getInitialValueInEffect: false,
  });
  const [endpoints, setEndpoints] = useState(true);
  const sizes = useQuery({
    queryKey: ['export-sizes', id],
    queryFn: () => api.exports.sizes.query({ id }),
    staleTime: Infinity,
  });
  const { format, typed, quant = EXPORT_QUANTS[format][0] } = draft;
  const out = typed ?? choices.folders[format];
  const problem = sizes.data?.find((one) => one.format === format && one.quant === quant)?.problem;

  return (
    <Panel
      title="Where will it run?"
      hint="Every export is read back and compared with the checkpoint before it is kept."
    >
      <form
        onSubmit={(event) => {
          event.preventDefault();
          task.start(() => api.exports.write.mutate({ id, checkpoint, format, quant, out, endpoints }));
        }}
      >
        <Stack>
          <PurposeChoice value={format} onChange={(next) => setDraft({ format: next, typed })} />
          <div>
            <Title order={3}>Number type</Title>
            <Text size="sm" c="dimmed" mb="xs">
              Fewer bits for each of the model’s numbers make a smaller file, and a less exact one.
              {sizes.isError && ' The sizes are not known, since the base model cannot be read here.'}
            </Text>
            <NumberChoice
              format={format}
              sizes={sizes}
              value={quant}
              onChange={(next) => setDraft({ ...draft, quant: next })}
            />
          </div>
          <Problem title="This choice does not suit the model" message={problem} />
          <PathInput
            kind="folder"
            label="Folder"
            description="A new or empty one. An export replaces nothing."
            value={out}
            onChange={(text) => setDraft({ ...draft, typed: text })}
          />
          {choices.endpoints.length > 0 && (
            <Checkbox
              label="Score the export with the reward"
              description={`This sends answers to ${choices.endpoints.join(' and ')}, which may cost money.`}
              checked={endpoints}
              onChange={(event) => setEndpoints(event.currentTarget.checked)}
            />
          )}
          <TaskProgress task={task} label="Starting the export" failure="The export failed" />
          <Group wrap="nowrap">
            <Button
              type="submit"
              flex="none"
              leftSection={<Download size={16} />}
              disabled={task.isBusy || !out.trim()}
            >
              Export step {checkpoint}
            </Button>
            <Text size="xs" c="dimmed">
              What is missing of a hub model, such as its licence, is fetched from {choices.hub}. Nothing is
              uploaded.
            </Text>
          </Group>
        </Stack>
      </form>
    </Panel>
  );
}
