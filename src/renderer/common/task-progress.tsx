import { Button, Group, Loader, Progress, Stack, Text } from '@mantine/core';
import type { ReactNode } from 'react';
import { formatBytes } from './format';
import { Problem } from './problem';
import type { Task } from './use-task';

interface TaskProgressProps {
  task: Omit<Task<unknown>, 'start'>;
  /** Shown until the task says what it is doing. */
  label: string;
  /** The title over its error. */
  failure: string;
}

/** What a task is doing, with a way to cancel it, or why it failed. Nothing otherwise. */
export function TaskProgress({ task, label, failure }: TaskProgressProps): ReactNode {
  if (!task.isBusy) return <Problem title={failure} message={task.error} />;
  const { phase, activity, download } = task.state ?? {};
  const doing = phase === 'waiting' ? 'Waiting for another task that is using a model' : (activity ?? label);
  return (
    <Stack gap={8} className="inset">
      <Group gap="sm" wrap="nowrap">
        <Loader size={16} />
        <div role="status" style={{ flex: 1, minWidth: 0 }}>
          <Text size="sm" className={download && 'one-line'} title={download?.file}>
            {download ? `${download.isUpload ? 'Uploading' : 'Downloading'} ${download.file}` : doing}
          </Text>
          {download && (
            <Text size="xs" c="dimmed" className="figures">
              {formatBytes(download.bytes)}
              {download.total > 0 && ` of ${formatBytes(download.total)}`}
            </Text>
          )}
        </div>
        <Button size="compact-sm" variant="default" flex="none" onClick={task.cancel}>
          Cancel
        </Button>
      </Group>
      {download && download.total > 0 && (
        <Progress
          aria-label={download.isUpload ? 'Upload' : 'Download'}
          size="sm"
          value={(100 * download.bytes) / download.total}
        />
      )}
    </Stack>
  );
}
