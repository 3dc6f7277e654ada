import { mkdirSync, readdirSync } from 'node:fs';
import { join, resolve } from 'node:path';
import type { Command } from 'commander';
import { quoted } from '../../export/shell';
import { codeOf } from '../../runs/files';
import { findStarter, listStarters, writeStarter } from '../../service/projects/starters';
import { InputError } from '../../shared/errors';
import { type JsonOption, jsonOption, nonEmpty } from '../options';
import { print, printJson, table, tell } from '../output';

function list({ json }: JsonOption): void {
  const starters = listStarters().map(({ id, title, summary }) => ({ id, title, summary }));
  if (json) {
    printJson(starters);
    return;
  }
  print(table(starters.map(({ id, summary }) => [id, summary])));
  tell(`Copy one with: whetstone new ${starters[0].id} my-project`);
}

function makeEmptyFolder(dir: string): void {
  try {
    mkdirSync(dir, { recursive: true });
  } catch (error) {
    const fault = codeOf(error) === 'EEXIST' ? 'is a file' : `cannot be made (${codeOf(error)})`;
    throw new InputError(`${dir} ${fault}. Name a new or empty folder for the project.`);
  }
  if (readdirSync(dir).some((name) => !name.startsWith('.')))
    throw new InputError(`${dir} is not empty. Name a new or empty folder for the project.`);
}

function copy(id: string, dir: string, { json }: JsonOption): void {
  const starter = findStarter(id);
  makeEmptyFolder(dir);
  writeStarter(starter, dir);
  const recipe = join(dir, 'recipe.yaml');
  if (json) printJson({ starter: id, recipe: resolve(recipe) });
  else print(recipe);
  tell(`Train it with: whetstone train ${quoted(recipe)} --out ${quoted(join(dir, 'run'))}`);
}

export function addNew(program: Command): void {
  program
    .command('new')
    .description("copy a starter project's recipe and rows into a folder, or list the starters")
    .argument('[STARTER]', 'which starter')
    .argument('[DIR]', "a new or empty folder; by default one with the starter's name", nonEmpty)
    .addOption(jsonOption())
    .action((id: string | undefined, dir: string | undefined, options: JsonOption) => {
      if (id === undefined) list(options);
      else copy(id, dir ?? id, options);
    });
}
