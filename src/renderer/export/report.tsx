import { Alert, Button, List, SimpleGrid, Stack, Table, Text } from '@mantine/core';
import { CircleCheck, TriangleAlert } from 'lucide-react';
import type { ReactNode } from 'react';
import type { ExportReport, Verification } from '../../shared/export';
import { figure, lostText, verificationRows } from '../../shared/export-text';
import { Fold } from '../common/fold';
import { capitalised } from '../common/format';
import { Panel } from '../common/panel';
import { plainly } from '../common/plainly';
import { Stat } from '../common/stat';
import { kindOf, VERDICTS } from './words';

function Figures({
  verification: { identical, prompts, scores, verdict },
}: {
  verification: Verification;
}): ReactNode {
  const tone = verdict === 'worse' ? 'bad' : undefined;
  const hint = scores && (scores.measure === 'reward' ? 'Reward' : 'Loss: lower is better');
  return (
    <div>
      <SimpleGrid cols={5}>
        <Stat label="Same answers">
          {identical} of {prompts.used}
        </Stat>
        {scores && (
          <>
            <Stat label="Base model" hint={hint}>
              {figure(scores.base)}
            </Stat>
            <Stat label="Checkpoint" hint={capitalised(scores.measure)}>
              {figure(scores.checkpoint)}
            </Stat>
            <Stat label="Export" hint={capitalised(scores.measure)} tone={tone}>
              {figure(scores.export)}
            </Stat>
            <Stat
              label={scores.measure === 'reward' ? 'Reward lost' : 'Loss added'}
              tone={tone}
              hint={scores.margin && verdict !== 'same' ? `± ${figure(scores.margin)}` : undefined}
            >
              {figure(scores.lost)}
            </Stat>
          </>
        )}
      </SimpleGrid>
      {scores && (verdict === 'close' || verdict === 'unsure') && (
        <Text size="sm" c="dimmed" mt="xs">
          {lostText(scores)}
        </Text>
      )}
    </div>
  );
}

function Remarks({ remarks }: { remarks: string[] }): ReactNode {
  return (
    <List size="sm" spacing={4}>
      {remarks.map((remark) => (
        <List.Item key={remark} className="verbatim">
          {plainly(remark)}
        </List.Item>
      ))}
    </List>
  );
}

export function Report({ report, onLeave }: { report: ExportReport; onLeave: () => void }): ReactNode {
  const { step, verification, warnings, notes } = report;
  const { colour } = VERDICTS[verification.verdict];
  const again = (
    <Button variant="default" size="xs" flex="none" onClick={onLeave}>
      New export
    </Button>
  );
  return (
    <Panel title={`Exported step ${step} as ${kindOf(report)}`} aside={again}>
      <Stack>
        <Alert
          role="status"
          color={colour}
          icon={['same', 'close'].includes(verification.verdict) ? <CircleCheck /> : <TriangleAlert />}
        >
          {plainly(verification.summary)}
        </Alert>
        <Figures verification={verification} />
        {warnings.length > 0 && (
          <Alert role="note" color="yellow" icon={<TriangleAlert />} title="Before you use it">
            <Remarks remarks={warnings} />
          </Alert>
        )}
        {notes.length > 0 && <Remarks remarks={notes} />}
        <Fold label="Everything that was compared">
          <Table borderColor="var(--line)">
            <Table.Tbody>
              {verificationRows(verification).map(([label, value]) => (
                <Table.Tr key={label}>
                  <Table.Th scope="row" fw={500}>
                    {label}
                  </Table.Th>
                  <Table.Td>{value}</Table.Td>
                </Table.Tr>
              ))}
            </Table.Tbody>
          </Table>
          <Text size="xs" c="dimmed" mt="xs">
            A greedy answer always takes the likeliest next token. The log-probability gap tells how far the
            two models disagree on each token: 0.01 is about 1%.
          </Text>
        </Fold>
      </Stack>
    </Panel>
  );
}
