/** Finds or makes the repository of an upload, and holds it to what the user allowed. */
import { createRepo, HubApiError, modelInfo, whoAmI } from '@huggingface/hub';
import { InputError } from '../../shared/errors';
import type { UploadRequest } from '../../shared/upload';

export interface Connection {
  hubUrl: string;
  fetch: typeof fetch;
  accessToken: string;
}

export interface Repository {
  name: string;
  isPublic: boolean;
  /** The commit that was looked at. */
  sha: string;
  files: string[];
}

export const WRITE_TOKEN = 'set HF_TOKEN to your access token, one that may write';

/** The account that the token belongs to. */
export async function signIn(connection: Connection): Promise<string> {
  const { name, auth } = await whoAmI(connection);
  if (auth.accessToken?.role === 'read')
    throw new InputError(
      `The token of ${name} may only read. Make another at ${connection.hubUrl}/settings/tokens, and ${WRITE_TOKEN}.`,
    );
  return name;
}

async function look(connection: Connection, name: string): Promise<Repository> {
  const info = await modelInfo({
    ...connection,
    name,
    revision: 'main',
    additionalFields: ['sha', 'filePaths'],
  });
  // Every new repository has this file.
  const files = info.filePaths.filter((file) => file !== '.gitattributes');
  return { name: info.name, isPublic: !info.private, sha: info.sha, files };
}

export async function openRepository(
  connection: Connection,
  { repo, isPublic, overwrite }: UploadRequest,
): Promise<Repository> {
  const found = await look(connection, repo).catch(async (error: unknown) => {
    if (!(error instanceof HubApiError) || ![401, 404].includes(error.statusCode)) throw error;
    const visibility = isPublic ? 'public' : 'private';
    await createRepo({ ...connection, repo: { type: 'model', name: repo }, visibility });
    // Looked at again, since a mirror that does not know `visibility` would have made it public.
    return look(connection, repo);
  });
  if (found.isPublic && !isPublic) {
    throw new InputError(
      `${found.name} is public, so anyone could download the model. Choose another name, or add --public to upload there.`,
    );
  }
  if (found.files.length > 0 && !overwrite) {
    throw new InputError(
      `${found.name} already holds files, such as ${found.files[0]}. Choose another name, or add --overwrite to replace those of the same name.`,
    );
  }
  return found;
}
