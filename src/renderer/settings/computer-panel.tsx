import { NativeSelect, NumberInput } from '@mantine/core';
import { useState, type ReactNode } from 'react';
import { deviceSchema } from '../../shared/recipe';
import { choicesSchema, type Settings } from '../../shared/settings';
import { api } from '../api';
import { Panel } from '../common/panel';
import { Benchmark } from './benchmark';
import { DEVICE_NAMES } from './device-names';
import { Doctor } from './doctor';
import { Row } from './row';
import { useChange } from './use-settings';

const WIDTH = 210;

interface NumberRowProps {
  setting: 'threads' | 'memoryGb' | 'gpuMemoryGb';
  name: string;
  hint: string;
  value: number | undefined;
  /** What an empty box means. */
  placeholder: string;
  suffix?: string;
}

/** Saved on leaving the box, so that a number half typed is never in force. */
function NumberRow({ setting, name, hint, value, ...input }: NumberRowProps): ReactNode {
  const [typed, setTyped] = useState<string | number>();
  const change = useChange(async (next: number | null) => {
    const fault = choicesSchema.shape[setting].nullable().safeParse(next).error?.issues[0];
    if (fault) throw new Error(fault.message);
    await api.settings.set.mutate({ [setting]: next });
  });
  const commit = (): void => {
    if (typed === undefined) return;
    change.mutate(typed === '' ? null : Number(typed), { onSuccess: () => setTyped(undefined) });
  };
  return (
    <Row name={name} hint={hint} error={change.error?.message}>
      <NumberInput
        {...input}
        w={WIDTH}
        aria-label={name}
        hideControls
        allowNegative={false}
        allowDecimal={setting !== 'threads'}
        error={change.isError}
        value={typed ?? value ?? ''}
        onChange={setTyped}
        onBlur={commit}
        onKeyDown={({ key }) => {
          if (key === 'Enter') commit();
        }}
      />
    </Row>
  );
}

export function ComputerPanel({ settings }: { settings: Settings }): ReactNode {
  const { chosen, computer, threads, memoryGb, gpuMemoryGb } = settings;
  const device = useChange((text: string) => api.settings.set.mutate({ device: deviceSchema.parse(text) }));
  const inherited = chosen.memoryGb === undefined && memoryGb < computer.memoryGb;
  return (
    <Panel
      title="This computer"
      hint="These apply to work that starts from now on. A run in progress is not changed."
    >
      <Row
        name="Default device"
        hint="For projects that leave the device on automatic, which measures both and takes the faster."
        error={device.error?.message}
      >
        <NativeSelect
          w={WIDTH}
          aria-label="Default device"
          value={device.isPending ? device.variables : settings.device}
          data={deviceSchema.options.map((value) => ({ value, label: DEVICE_NAMES[value] }))}
          onChange={(event) => device.mutate(event.currentTarget.value)}
        />
      </Row>
      <NumberRow
        setting="threads"
        name="Threads"
        hint={
          (threads > computer.cores
            ? `That is more than this computer’s ${computer.cores} cores, which slows training down. `
            : `How many of this computer’s ${computer.cores} cores to use. `) +
          'A resumed run keeps the number that it began with.'
        }
        value={chosen.threads}
        placeholder={`Automatic (${chosen.threads ? computer.cores : threads})`}
      />
      <NumberRow
        setting="memoryGb"
        name="Memory cap"
        hint={
          `This computer has ${computer.memoryGb.toFixed(1)} GB. A new run is fitted under the cap or refused, and one that ` +
          'passes it saves a checkpoint and stops.'
        }
        value={chosen.memoryGb}
        placeholder={inherited ? `${memoryGb} GB (environment)` : 'No cap'}
        suffix=" GB"
      />
      <NumberRow
        setting="gpuMemoryGb"
        name="Graphics memory cap"
        hint="How much of a graphics card’s own memory to count on. Set it if Whetstone cannot tell what is free there."
        value={chosen.gpuMemoryGb}
        placeholder={gpuMemoryGb && !chosen.gpuMemoryGb ? `${gpuMemoryGb} GB (environment)` : 'No cap'}
        suffix=" GB"
      />
      <Doctor />
      <Benchmark />
    </Panel>
  );
}
