/** Sending a finished export to the hub. */

export interface UploadRequest {
  /** An export's folder, or its GGUF file. */
  path: string;
  /** `owner/name` */
  repo: string;
  /** Makes a new repository public, and allows writing to one that is. */
  isPublic: boolean;
  /** Allows writing to a repository that holds files. */
  overwrite: boolean;
}

export interface Uploaded {
  repo: string;
  url: string;
  commit: string;
  isPublic: boolean;
  /** As they are named on the hub. */
  files: string[];
  bytes: number;
  notes: string[];
}

const PART = /^\w([\w.-]{0,94}\w)?$/;

/** Why the hub would not take `repo` as a name, if it would not. */
export function repoNameProblem(repo: string): string | undefined {
  const parts = repo.split('/');
  if (parts.length !== 2) return 'Write it as owner/name, where the owner is your account or organisation.';
  if (parts.every((part) => PART.test(part)) && !/--|\.\.|\.git$/.test(repo)) return undefined;
  return 'Use up to 96 of the letters A to Z, digits and _, with single - or . between them, and no .git at the end.';
}
