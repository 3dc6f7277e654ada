import { resolve } from 'node:path';
import type { Command } from 'commander';
import { runInForeground } from '../foreground';
import { type JsonOption, jsonOption, nonEmpty } from '../options';
import { print, printJson, tell } from '../output';

interface UploadOptions extends JsonOption {
  repo: string;
  public?: boolean;
  overwrite?: boolean;
}

export function addUpload(program: Command): void {
  program
    .command('upload')
    .description('send a finished export to the Hugging Face hub, with the token in HF_TOKEN')
    .argument('<PATH>', "an export's folder, or its .gguf file", nonEmpty)
    .requiredOption('--repo <OWNER/NAME>', 'the repository, which is made if need be', nonEmpty)
    .option('--public', 'let anyone download it')
    .option('--overwrite', 'write to a repository that holds files, replacing those of the same name')
    .addOption(jsonOption())
    .action(async (path: string, options: UploadOptions) => {
      const { repo, public: isPublic = false, overwrite = false } = options;
      const result = await runInForeground({
        kind: 'upload',
        path: resolve(path),
        repo,
        isPublic,
        overwrite,
      });
      result.notes.forEach(tell);
      if (options.json) printJson(result);
      else
        print(
          `Uploaded ${result.files.length} files to ${result.url} (${result.isPublic ? 'public' : 'private'})`,
        );
    });
}
