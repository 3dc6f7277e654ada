import { Stack, Text } from '@mantine/core';
import type { ReactNode } from 'react';
import type { Difference } from '../../shared/export';
import { Panel } from '../common/panel';
import classes from './export.module.css';

function Answer({ who, text, other }: { who: string; text: string; other: string }): ReactNode {
  const [own, theirs] = [Array.from(text), Array.from(other)];
  const parting = own.findIndex((letter, i) => letter !== theirs[i]);
  const shared = parting < 0 ? text : own.slice(0, parting).join('');
  return (
    <div className="inset" role="group" aria-label={who}>
      <Text size="xs" c="dimmed" fw={500}>
        {who}
      </Text>
      <Text size="sm" className="verbatim" c={text ? undefined : 'dimmed'}>
        {text ? shared : 'No text'}
        {parting >= 0 && <mark className={classes.parted}>{text.slice(shared.length)}</mark>}
      </Text>
    </div>
  );
}

export function Differences({ differences }: { differences: Difference[] }): ReactNode {
  if (differences.length === 0) return null;
  return (
    <Panel title="Answers that differ" hint="Some of them, marked from where they part.">
      <Stack>
        {differences.map(({ prompt, checkpoint, export: exported }, index) => (
          <div key={index}>
            <Text size="sm" fw={550} mb={6} lineClamp={3} className="verbatim">
              {prompt}
            </Text>
            <div className={classes.pair}>
              <Answer who="Checkpoint" text={checkpoint} other={exported} />
              <Answer who="Export" text={exported} other={checkpoint} />
            </div>
          </div>
        ))}
      </Stack>
    </Panel>
  );
}
