import { readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { InputError } from '../../shared/errors';
import { variable } from '../environment';
import { expandHome } from './source';

/** The environment, read as Hugging Face's Python client reads it. */
export interface HubSettings {
  endpoint: string;
  cache: string;
  token: string | undefined;
  offline: boolean;
  /** Longest wait for a file's details, and longest silence within a download. */
  headTimeoutMs: number;
  downloadTimeoutMs: number;
  /** Longest wait to hear whether a cached model is still the latest. */
  updateTimeoutMs: number;
}

const LONGEST_TIMER_MS = 2 ** 31 - 1;

function pathVariable(...names: string[]): string | undefined {
  const path = variable(...names);
  return path && resolve(expandHome(path));
}

function timeout(name: string, fallbackSeconds: number): number {
  const seconds = Number(variable(name));
  return Math.min(Math.ceil((seconds > 0 ? seconds : fallbackSeconds) * 1000), LONGEST_TIMER_MS);
}

function storedToken(file: string): string | undefined {
  try {
    return readFileSync(file, 'utf8').trim() || undefined;
  } catch {
    return undefined;
  }
}

export function readSettings(): HubSettings {
  const endpoint = (variable('HF_ENDPOINT') ?? 'https://huggingface.co').replace(/\/+$/, '');
  if (!/^https?:\/\//.test(endpoint) || !URL.canParse(endpoint)) {
    throw new InputError(
      `HF_ENDPOINT is "${endpoint}". Set it to an address that starts with https://, or unset it.`,
    );
  }
  const home =
    pathVariable('HF_HOME') ??
    join(pathVariable('XDG_CACHE_HOME') ?? join(homedir(), '.cache'), 'huggingface');
  return {
    endpoint,
    cache: pathVariable('HF_HUB_CACHE', 'HUGGINGFACE_HUB_CACHE') ?? join(home, 'hub'),
    token:
      variable('HF_TOKEN', 'HUGGING_FACE_HUB_TOKEN') ??
      storedToken(pathVariable('HF_TOKEN_PATH') ?? join(home, 'token')),
    offline: /^(1|on|yes|true)$/i.test(variable('HF_HUB_OFFLINE') ?? ''),
    headTimeoutMs: timeout('HF_HUB_ETAG_TIMEOUT', 10),
    downloadTimeoutMs: timeout('HF_HUB_DOWNLOAD_TIMEOUT', 30),
    updateTimeoutMs: timeout('HF_HUB_ETAG_TIMEOUT', 2),
  };
}
