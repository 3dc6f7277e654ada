import { Button, SimpleGrid, Skeleton, Stack } from '@mantine/core';
import { useSessionStorage } from '@mantine/hooks';
import { keepPreviousData, useQuery } from '@tanstack/react-query';
import { Download, Package } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import type { ExportReport } from '../../shared/export';
import type { RunDetail } from '../../shared/api';
import { api } from '../api';
import { Empty } from '../common/empty';
import { shortModel } from '../common/format';
import { Panel } from '../common/panel';
import { PathInput } from '../common/path-input';
import { Problem } from '../common/problem';
import { TaskProgress } from '../common/task-progress';
import { useTask } from '../common/use-task';
import { CheckpointTable } from './checkpoint-table';
import { Exported } from './exported';

export function ExportScreen({ run }: { run: RunDetail }): ReactNode {
  const { id } = run;
  const task = useTask<ExportReport>(`export:${id}`);
  const [chosen, setChosen] = useState<number>();
  const [typed, setTyped] = useSessionStorage<string | null>({
    key: `export:${id}`,
    defaultValue: null,
    getInitialValueInEffect: false,
  });
  const { data: choices, error } = useQuery({
    // A new checkpoint or score changes the list, and an export takes the folder that was proposed.
    queryKey: ['exports', id, run.checkpoints, run.heldout, task.result?.path],
    queryFn: () => api.exports.choices.query({ id }),
    placeholderData: keepPreviousData,
  });
  if (!choices) return error ? <Problem message={error.message} /> : <Skeleton h={320} />;
  if (choices.best === null) {
    return (
      <div className="panel">
        <Empty
          icon={Package}
          title="No checkpoint to export yet"
          hint="A run saves checkpoints as it trains, and one more when you stop it. Any of them can be exported."
        />
      </div>
    );
  }

  const checkpoint = choices.checkpoints.find(({ step }) => step === chosen)?.step ?? choices.best;
  const out = typed ?? choices.folder;
  const scored =
    choices.rows > 0 ? `Scored on ${choices.rows} rows that the model never trained on.` : undefined;
  return (
    <SimpleGrid cols={2} style={{ alignItems: 'start' }}>
      <Panel title="Choose a checkpoint" hint={scored}>
        <CheckpointTable choices={choices} value={checkpoint} onChange={setChosen} />
      </Panel>
      <Panel
        title="Write the adapter"
        hint={`A small file of what was learnt, in the PEFT format. It loads on top of ${shortModel(run.model)}.`}
      >
        <Stack>
          <form
            onSubmit={(event) => {
              event.preventDefault();
              task.start(() => api.exports.write.mutate({ id, checkpoint, out }));
            }}
          >
            <PathInput
              kind="folder"
              label="Folder"
              description="A new or empty one. An export replaces nothing."
              value={out}
              onChange={setTyped}
            />
            <Button
              type="submit"
              mt="sm"
              leftSection={<Download size={16} />}
              disabled={task.isBusy || !out.trim()}
            >
              Export step {checkpoint}
            </Button>
          </form>
          <TaskProgress
            task={task}
            label="Writing the adapter and reading it back"
            failure="Nothing was exported"
          />
          {task.result && <Exported result={task.result} model={run.model} />}
        </Stack>
      </Panel>
    </SimpleGrid>
  );
}
