import { Badge, Text, UnstyledButton } from '@mantine/core';
import type { ReactNode } from 'react';
import type { Outputs } from '../api';
import { formatBytes, formatWhen } from '../common/format';
import { Panel } from '../common/panel';
import classes from './export.module.css';
import { kindOf, VERDICTS } from './words';

export type Listed = Outputs['exports']['list'][number];

interface ExportListProps {
  exports: Listed[];
  shown: Listed | undefined;
  onShow: (one: Listed) => void;
}

export function ExportList({ exports, shown, onShow }: ExportListProps): ReactNode {
  return (
    <Panel
      title="Exports of this run"
      hint={exports.length === 0 ? 'None yet. Each will be listed here with its report.' : undefined}
    >
      <div className={classes.options}>
        {exports.map((one) => {
          const { badge, colour } = VERDICTS[one.verification.verdict];
          return (
            <UnstyledButton
              key={one.finished}
              className={classes.option}
              aria-current={one === shown}
              onClick={() => onShow(one)}
            >
              <span className={classes.grow}>
                <Text span display="block" size="sm" fw={600}>
                  Step {one.step} as {kindOf(one)}
                </Text>{' '}
                <Text span display="block" size="xs" c="dimmed">
                  {formatWhen(Date.parse(one.finished))} ·{' '}
                  {one.isPresent ? formatBytes(one.bytes) : 'Moved or deleted'}
                </Text>
              </span>
              <Badge color={colour}>{badge}</Badge>
            </UnstyledButton>
          );
        })}
      </div>
    </Panel>
  );
}
