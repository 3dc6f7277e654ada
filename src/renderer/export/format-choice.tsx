import { Radio, Skeleton, Text } from '@mantine/core';
import type { UseQueryResult } from '@tanstack/react-query';
import { useId, type ReactNode } from 'react';
import { EXPORT_QUANTS, type ExportFormatId, type Quant } from '../../shared/export';
import type { Outputs } from '../api';
import { formatBytes } from '../common/format';
import classes from './export.module.css';
import { NUMBER_TYPES, PURPOSES } from './words';

interface OptionProps {
  group: string;
  title: string;
  /** Its name among experts. */
  term?: string;
  hint: string;
  isChosen: boolean;
  onChoose: () => void;
  children?: ReactNode;
}

function Option({ group, title, term, hint, isChosen, onChoose, children }: OptionProps): ReactNode {
  const id = useId();
  return (
    <label className={classes.option}>
      <Radio
        name={group}
        size="xs"
        aria-label={title}
        aria-describedby={id}
        checked={isChosen}
        onChange={onChoose}
      />
      <div className={classes.grow}>
        <Text size="sm" fw={600}>
          {title}{' '}
          <Text span size="xs" c="dimmed" ml={4}>
            {term}
          </Text>
        </Text>
        <Text id={id} size="xs" c="dimmed">
          {hint}
        </Text>
      </div>
      {children}
    </label>
  );
}

interface ChoiceProps<T> {
  value: T;
  onChange: (value: T) => void;
}

export function PurposeChoice({ value, onChange }: ChoiceProps<ExportFormatId>): ReactNode {
  return (
    <div role="radiogroup" aria-label="Purpose" className={classes.pair}>
      {(Object.keys(PURPOSES) as ExportFormatId[]).map((id) => {
        const { title, format, hint } = PURPOSES[id];
        return (
          <Option
            key={id}
            group="purpose"
            title={title}
            hint={`${format}: ${hint}`}
            isChosen={id === value}
            onChoose={() => onChange(id)}
          />
        );
      })}
    </div>
  );
}

interface NumberChoiceProps extends ChoiceProps<Quant> {
  format: ExportFormatId;
  sizes: UseQueryResult<Outputs['exports']['sizes']>;
}

export function NumberChoice({ format, sizes, value, onChange }: NumberChoiceProps): ReactNode {
  const offered: readonly Quant[] = EXPORT_QUANTS[format];
  return (
    <div role="radiogroup" aria-label="Number type" className={classes.options}>
      {(Object.keys(NUMBER_TYPES) as Quant[])
        .filter((quant) => offered.includes(quant))
        .map((quant) => {
          const bytes = sizes.data?.find((one) => one.format === format && one.quant === quant)?.bytes;
          return (
            <Option
              key={quant}
              group="quant"
              {...NUMBER_TYPES[quant]}
              term={quant}
              isChosen={quant === value}
              onChoose={() => onChange(quant)}
            >
              {sizes.isLoading && <Skeleton h={18} w={64} />}
              {bytes !== undefined && (
                <Text size="sm" className="figures" flex="none">
                  {formatBytes(bytes)}
                </Text>
              )}
            </Option>
          );
        })}
    </div>
  );
}
