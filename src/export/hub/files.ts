/** The files of a finished export, as its own record lists them. Nothing else in the folder is ever sent. */
import { createHash } from 'node:crypto';
import { createReadStream, existsSync, readdirSync, realpathSync, statSync } from 'node:fs';
import { basename, dirname, isAbsolute, join, sep } from 'node:path';
import { z } from 'zod';
import { isFolder } from '../../engine/hub/source';
import { readObject, refuseNewer } from '../../runs/files';
import { InputError } from '../../shared/errors';
import { CARD_FILE, EXPORT_VERSION, RECORD_FILE } from '../../shared/export';
import type { RunControl } from '../../shared/run';
import type { UploadRequest } from '../../shared/upload';

export interface LocalFile {
  path: string;
  /** On the hub. */
  name: string;
  bytes: number;
}

const recordSchema = z.object({
  format: z.string(),
  quant: z.string(),
  step: z.number(),
  contents: z.array(z.object({ name: z.string(), sha256: z.string() })).min(1),
});

export interface LocalExport {
  /** Says what it is, for the commit. */
  title: string;
  files: LocalFile[];
  notes: string[];
}

export const isWeights = (name: string): boolean => /\.(safetensors|gguf|onnx|onnx_data\w*|bin)$/i.test(name);

/** `prefix` stands before the names of the card and the record. */
function locate(path: string): { folder: string; prefix: string } {
  if (!existsSync(path))
    throw new InputError(`${path} does not exist. Name what \`whetstone export\` wrote.`);
  const isGguf = !isFolder(path) && /\.gguf$/i.test(path);
  const folder = isGguf ? dirname(path) : path;
  const prefixes = isGguf ? [basename(path).slice(0, -'gguf'.length), ''] : [''];
  const prefix = prefixes.find((one) => existsSync(join(folder, one + RECORD_FILE)));
  if (prefix !== undefined) return { folder, prefix };
  const hasLone = isFolder(path) && readdirSync(path).some((name) => name.endsWith(`.${RECORD_FILE}`));
  throw new InputError(
    `${path} is not a finished export: it has no ${prefixes[0]}${RECORD_FILE}. ` +
      (hasLone
        ? 'Name the .gguf file in it.'
        : 'Name the folder or the .gguf file that `whetstone export` wrote.'),
  );
}

function fileIn(folder: string, stored: string, name = stored): LocalFile {
  const path = join(folder, stored);
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats?.isFile())
    throw new InputError(`${path} is missing from the export. Restore it, or export again.`);
  if (name.split(/[\\/]/).includes('..') || !realpathSync(path).startsWith(join(realpathSync(folder), sep)))
    throw new InputError(`${stored} leads out of ${folder}, so it is not sent. Export again.`);
  return { path, name, bytes: stats.size };
}

async function hashOf(path: string, signal?: AbortSignal): Promise<string> {
  const hash = createHash('sha256');
  for await (const chunk of createReadStream(path, { signal })) hash.update(chunk as Buffer);
  return hash.digest('hex');
}

/** A path may hold its owner's name, and once it is public a note comes too late. */
function localBaseNote(files: readonly LocalFile[], isPublic: boolean): string[] {
  const config = files.find(({ name }) => name === 'adapter_config.json');
  const base = config && readObject(config.path)?.base_model_name_or_path;
  if (!config || typeof base !== 'string' || !isAbsolute(base)) return [];
  const fact = `names the base model by its folder on this computer, ${base}`;
  if (isPublic) {
    throw new InputError(
      `${config.path} ${fact}, which anyone would then see. Put the model's hub id there, or upload a merged export.`,
    );
  }
  return [`${config.name} ${fact}. Others need a hub id there.`];
}

/** Text files may have been edited. Weights must be the ones that were checked, since the card vouches for them. */
export async function readExport(
  { path, isPublic }: UploadRequest,
  { signal, onEvent }: RunControl,
): Promise<LocalExport> {
  const { folder, prefix } = locate(path);
  const recordPath = join(folder, prefix + RECORD_FILE);
  const stored = readObject(recordPath);
  refuseNewer(stored?.version, recordPath, EXPORT_VERSION);
  const record = recordSchema.safeParse(stored).data;
  if (!record) throw new InputError(`${recordPath} is damaged. Restore it, or export again.`);
  if (path !== folder && !record.contents.some(({ name }) => name === basename(path)))
    throw new InputError(
      `${recordPath} does not list ${basename(path)}. Give the file its old name, or export again.`,
    );

  const files = record.contents.map(({ name }) => fileIn(folder, name));
  const notes = localBaseNote(files, isPublic);
  const own = [CARD_FILE, RECORD_FILE].map((name) => fileIn(folder, prefix + name, name));
  onEvent?.({ type: 'activity', message: 'Checking the files' });
  for (const [i, file] of files.entries()) {
    if ((await hashOf(file.path, signal)) === record.contents[i].sha256) continue;
    if (isWeights(file.name))
      throw new InputError(`${file.path} has changed since it was exported and checked. Export again.`);
    notes.push(`${file.name} was edited after the export, and goes as it is now.`);
  }
  const title = `Add step ${record.step} as ${record.format} (${record.quant}), from Whetstone`;
  return { title, files: [...files, ...own], notes };
}
