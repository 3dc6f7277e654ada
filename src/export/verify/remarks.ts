/** What an export has to say. Warnings and notes are published with it, so paths and addresses go in `details`. */
export interface Remarks {
  warnings: string[];
  notes: string[];
  details: string[];
}

/** The files are not the model that was trained. */
export class Mismatch extends Error {}
