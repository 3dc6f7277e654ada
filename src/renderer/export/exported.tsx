import { Alert, Button, Group, Stack, Text } from '@mantine/core';
import { useMutation } from '@tanstack/react-query';
import { CircleCheck } from 'lucide-react';
import type { ReactNode } from 'react';
import type { ExportReport } from '../../shared/export';
import { api, useDesktop } from '../api';
import { Copy } from '../common/copy';
import { Problem } from '../common/problem';

/** A JSON string is also a Python one. */
function usage(path: string, model: string): string {
  return [
    'from peft import PeftModel',
    'from transformers import AutoModelForCausalLM',
    '',
    `base = AutoModelForCausalLM.from_pretrained(${JSON.stringify(model)})`,
    `model = PeftModel.from_pretrained(base, ${JSON.stringify(path)})`,
  ].join('\n');
}

export function Exported({ result, model }: { result: ExportReport; model: string }): ReactNode {
  const { step, path, files, tensors } = result;
  const desktop = useDesktop();
  const reveal = useMutation({ mutationFn: () => api.exports.reveal.mutate({ path }) });
  const code = usage(path, model);
  return (
    <Stack gap="sm">
      <Alert color="teal" icon={<CircleCheck />} title={`Exported the adapter of step ${step}`}>
        <Text size="sm" ff="monospace" className="verbatim">
          {path}
        </Text>
        <Text size="sm" mt={4}>
          {tensors} tensors, written and read back unchanged: {files.join(', ')}
        </Text>
        {desktop && (
          <Button variant="default" size="xs" mt="xs" onClick={() => reveal.mutate()}>
            Show in folder
          </Button>
        )}
      </Alert>
      <Problem message={reveal.error?.message} />
      <Group justify="space-between">
        <Text size="sm" fw={600}>
          For whoever will run it with Transformers
        </Text>
        <Copy text={code} />
      </Group>
      <Text className="inset verbatim" ff="monospace" size="xs">
        {code}
      </Text>
    </Stack>
  );
}
