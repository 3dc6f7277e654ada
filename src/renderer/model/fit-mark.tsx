import { Group } from '@mantine/core';
import { CircleCheck, CircleHelp, CircleX, TriangleAlert } from 'lucide-react';
import type { ReactNode } from 'react';
import { limitOf } from '../../shared/memory';
import type { MemoryFit } from '../../shared/models';
import { fitLabel } from './words';

const MARKS = {
  fits: { Icon: CircleCheck, color: 'var(--good)' },
  tight: { Icon: TriangleAlert, color: 'var(--warn)' },
  'too-large': { Icon: CircleX, color: 'var(--bad)' },
  unknown: { Icon: CircleHelp, color: 'dimmed' },
};

export function FitMark({ fit }: { fit: MemoryFit }): ReactNode {
  const { Icon, color } = MARKS[limitOf(fit.room) === Infinity ? 'unknown' : fit.verdict];
  return (
    <Group component="span" gap={5} wrap="nowrap" c={color} fz="sm" fw={550}>
      <Icon size={15} />
      {fitLabel(fit)}
    </Group>
  );
}
