import type { AdapterStart, CheckedAdapter, Recipe } from '../../shared/recipe';
import type { RunControl } from '../../shared/run';
import type { Uploaded, UploadRequest } from '../../shared/upload';

export const shareJobs = {
  async upload(request: UploadRequest, control: RunControl): Promise<Uploaded> {
    return (await import('../../export/hub')).uploadExport(request, control);
  },

  /** Fails as training would on this adapter. */
  async checkAdapter(
    { recipe, start }: { recipe: Recipe; start: AdapterStart },
    control: RunControl,
  ): Promise<CheckedAdapter> {
    const { openImported } = await import('../../training/imported');
    const { settings, notes } = await openImported(recipe, start, control);
    return { settings, notes };
  },
};
