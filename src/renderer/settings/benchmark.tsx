import { Button, Group, Stack, Table, Text } from '@mantine/core';
import { CircleCheck, CircleMinus, Gauge, TriangleAlert } from 'lucide-react';
import type { ReactNode } from 'react';
import {
  BENCHMARK_MODEL,
  describeWorkload,
  summarise,
  WORKLOADS,
  type BenchmarkReport,
  type WorkloadOutcome,
} from '../../shared/benchmark';
import { PRECISION_NAMES } from '../../shared/memory';
import { api } from '../api';
import { Copy } from '../common/copy';
import { formatBytes, shortModel } from '../common/format';
import { TaskProgress } from '../common/task-progress';
import { useTask } from '../common/use-task';
import { DEVICE_NAMES } from './device-names';
import { Row } from './row';

const inSeconds = (seconds: number): string => `${seconds.toFixed(seconds < 10 ? 2 : 1)} s`;

function Figure({ children }: { children: ReactNode }): ReactNode {
  return (
    <Table.Td ta="right" className="figures" style={{ whiteSpace: 'nowrap' }}>
      {children}
    </Table.Td>
  );
}

function WorkloadRow({ name, result, problem }: WorkloadOutcome): ReactNode {
  const { title, method } = WORKLOADS[name];
  const medians = result && summarise(result.steps);
  return (
    <Table.Tr>
      <Table.Th scope="row">
        {title}
        <Text size="xs" c="dimmed">
          {describeWorkload(name)}
          {result && result.precision !== 'float32' && `, at ${PRECISION_NAMES[result.precision]}`}
        </Text>
      </Table.Th>
      {result && medians ? (
        <>
          <Figure>{inSeconds(medians.seconds)}</Figure>
          <Figure>{method === 'sft' ? '–' : inSeconds(medians.phases.sample)}</Figure>
          <Figure>{inSeconds(medians.phases.learn)}</Figure>
          <Figure>
            {formatBytes(result.peakBytes)}
            {result.cardBytes !== undefined && (
              <Text size="xs" c="dimmed">
                {formatBytes(result.cardBytes)} on the card
              </Text>
            )}
          </Figure>
        </>
      ) : (
        <Table.Td colSpan={4} c="var(--bad)" fz="xs" w="50%">
          {problem}
        </Table.Td>
      )}
    </Table.Tr>
  );
}

function Comparison({ agreement, notCompared }: BenchmarkReport): ReactNode {
  if (!agreement && !notCompared) return null;
  const [Icon, colour, words] = !agreement
    ? [CircleMinus, 'dimmed', `Not compared with the processor: ${notCompared}`]
    : agreement.agrees
      ? [CircleCheck, 'var(--good)', 'The card’s results agree with the processor’s.']
      : [
          TriangleAlert,
          'var(--bad)',
          'The card’s results differ from the processor’s. Update the graphics driver, and train on the processor until they agree.',
        ];
  return (
    <Group gap={6} wrap="nowrap" c={colour} fz="sm">
      <Icon size={15} style={{ flex: 'none' }} />
      {words}
    </Group>
  );
}

function Report({ report }: { report: BenchmarkReport }): ReactNode {
  return (
    <Stack gap="xs" className="inset" role="group" aria-label="Benchmark results">
      <Text size="sm">
        <b>{DEVICE_NAMES[report.device]}</b>, training {shortModel(report.model)}
      </Text>
      <Comparison {...report} />
      <Table borderColor="var(--line)" horizontalSpacing={4}>
        <Table.Thead c="dimmed" fz="xs">
          <Table.Tr>
            <Table.Th>Kind of task</Table.Th>
            {['One step', 'Answering', 'Learning', 'Most memory'].map((heading) => (
              <Table.Th key={heading} ta="right">
                {heading}
              </Table.Th>
            ))}
          </Table.Tr>
        </Table.Thead>
        <Table.Tbody>
          {report.workloads.map((workload) => (
            <WorkloadRow key={workload.name} {...workload} />
          ))}
        </Table.Tbody>
      </Table>
      <Group justify="space-between" align="end" wrap="nowrap">
        <Text size="xs" c="dimmed">
          In a step the model answers a few prompts and learns from the answers. A run is often 100 steps. A
          token is about a word.
        </Text>
        <Copy text={JSON.stringify(report, null, 2)} label="Copy the results" />
      </Group>
    </Stack>
  );
}

export function Benchmark(): ReactNode {
  const task = useTask<BenchmarkReport>('settings-benchmark');
  const report = task.result ?? task.state?.partial;
  return (
    <>
      <Row
        name="Benchmark"
        hint={
          `Times real training steps for a few minutes, on the default device. The first time, it downloads ` +
          `${shortModel(BENCHMARK_MODEL)} (270 MB) from Hugging Face. Other work on this computer will slow it.`
        }
      >
        <Button
          variant="default"
          w={210}
          leftSection={<Gauge size={15} />}
          disabled={task.isBusy}
          onClick={() => task.start(() => api.settings.benchmark.mutate())}
        >
          Run the benchmark
        </Button>
      </Row>
      <Stack gap="xs">
        <TaskProgress task={{ ...task, cancel: task.stop }} label="Starting" failure="The benchmark failed" />
        {report && report.workloads.length > 0 && <Report report={report} />}
      </Stack>
    </>
  );
}
