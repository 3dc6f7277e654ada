import { SimpleGrid, Skeleton, Stack } from '@mantine/core';
import { useQuery } from '@tanstack/react-query';
import { MessagesSquare } from 'lucide-react';
import type { ReactNode } from 'react';
import type { RunDetail } from '../../shared/api';
import type { Replies } from '../../shared/playground';
import { api } from '../api';
import { Empty } from '../common/empty';
import { shortModel } from '../common/format';
import { plainly } from '../common/plainly';
import { Problem } from '../common/problem';
import { TaskProgress } from '../common/task-progress';
import { useTask } from '../common/use-task';
import { Remark } from '../train/findings';
import { QuestionForm } from './question-form';
import { ReplyPane } from './reply-pane';

export function PlaygroundScreen({ run }: { run: RunDetail }): ReactNode {
  const { id } = run;
  const task = useTask<Replies>(`playground:${id}`);
  const defaults = useQuery({
    queryKey: ['playground', id],
    queryFn: () => api.playground.defaults.query({ id }),
  });
  if (run.checkpoints.length === 0) {
    return (
      <div className="panel">
        <Empty
          icon={MessagesSquare}
          title="No checkpoint to try yet"
          hint="Once the run has saved one, you can put the same prompt to the model before and after training."
        />
      </div>
    );
  }
  if (!defaults.data)
    return defaults.error ? <Problem message={defaults.error.message} /> : <Skeleton h={220} />;

  const replies = task.result ?? task.state?.partial;
  const { isBusy } = task;
  const waiting = replies ? 'About to answer' : 'Loading the model';
  return (
    <Stack>
      <QuestionForm
        run={run}
        defaults={defaults.data}
        isBusy={isBusy}
        onAsk={(question) => task.start(() => api.playground.ask.mutate({ id, ...question }))}
        onStop={task.stop}
      />
      {(task.error ?? task.state?.download ?? task.state?.phase === 'waiting') && (
        <TaskProgress task={task} label="Loading the model" failure="There is no answer" />
      )}
      {replies?.note && <Remark tone="info">{plainly(replies.note)}</Remark>}
      <SimpleGrid cols={2}>
        <ReplyPane
          title="Base model"
          hint={shortModel(run.model)}
          reply={replies?.base}
          isBusy={isBusy}
          waiting={waiting}
        />
        <ReplyPane
          title="Tuned model"
          hint={replies ? `After ${replies.step} steps` : 'With what this run has learnt'}
          reply={replies?.tuned}
          isBusy={isBusy}
          waiting={waiting}
        />
      </SimpleGrid>
    </Stack>
  );
}
