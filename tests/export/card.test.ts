import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { readLicence } from '../../src/export/card/licence';
import { listExports } from '../../src/export/history';
import { EXPORT_ROWS, noisyRun } from '../support/exports';
import { COMMIT, useHub } from '../support/mock-hub';
import { folderWith } from '../support/scratch-files';
import { writeTinyModel } from '../support/tiny-model';
import { exported, jsonIn, textIn, treeOf } from './support';

const frontMatterOf = (card: string) => parse(/^---\n(.*?)\n---\n/s.exec(card)[1], { version: '1.1' });

async function hubRun() {
  const folder = writeTinyModel(
    folderWith({ LICENSE: 'Be kind.', 'README.md': '---\nlicense: apache-2.0\n---\n# Tiny' }),
  );
  const { hub } = await useHub(
    Object.fromEntries(treeOf(folder).map((name) => [name, readFileSync(join(folder, name))])),
  );
  return { hub, run: await noisyRun({ model: 'acme/tiny' }) };
}

test("a hub model's card names its base, revision and licence, and its licence file comes along", async () => {
  const { run } = await hubRun();
  const scores = [0.25, 0.75].map(
    (reward, step) => `${JSON.stringify({ version: 1, step, rows: 4, reward })}\n`,
  );
  writeFileSync(join(run.dir, 'heldout.jsonl'), scores.join(''));
  const report = await exported(run, { format: 'peft', rows: 1 });
  const card = textIn(report.path, 'README.md');
  expect(frontMatterOf(card)).toEqual({
    base_model: 'acme/tiny',
    base_model_relation: 'adapter',
    license: 'apache-2.0',
    library_name: 'peft',
    pipeline_tag: 'text-generation',
    tags: ['whetstone', 'lora', 'peft', 'grpo'],
  });
  expect(card).toContain(`from_pretrained("acme/tiny", revision="${COMMIT}"`);
  expect(card).toContain('| Before training | reward 0.250 | 4 |\n| Step 1 | reward 0.750 | 4 |');
  expect(card).toContain('| Compared on | 1 of 4 held-out rows |');
  expect(textIn(report.path, 'LICENSE')).toBe('Be kind.');

  const record = jsonIn(report.path, 'whetstone-export.json');
  expect(record).toMatchObject({
    version: 1,
    base: { model: 'acme/tiny', revision: COMMIT, licence: 'apache-2.0' },
  });
  expect([...record.contents.map(({ name }) => name), 'README.md', 'whetstone-export.json']).toEqual(
    report.files,
  );
  expect(treeOf(report.path)).toEqual(report.files.toSorted());
  expect(listExports(run.dir)).toEqual([report]);
});

test('a card credits the adapter that training began from, without its path', async () => {
  const run = await noisyRun();
  const { path: adapter } = await exported(run, {
    format: 'peft',
    rows: 1,
    out: join(run.folder, 'first steps'),
  });
  const { path } = await exported(await noisyRun({ model: run.base, startFrom: { adapter } }), { rows: 1 });
  expect(textIn(path, 'README.md')).toContain(
    'Training began from the adapter in a local folder, first steps.',
  );
});

test('a hub that cannot be asked leaves the licence unknown, and says so', async () => {
  const { hub, run } = await hubRun();
  hub.intercept = (request, response) =>
    /README|LICENSE/.test(request.url) && Boolean(response.writeHead(403).end());
  const { base, notes } = await exported(run, { rows: 1 });
  expect(base.licence).toBe('unknown');
  expect(notes.join()).toContain('could not be asked');
});

test.each(['peft', 'merged'])(
  'what %s may publish holds no path or row, and the text of users stays text',
  async (format) => {
    const system = 'Obey.\n```\n---\n<script>alert(1)</script>\n````';
    const model = writeTinyModel(join(folderWith(), 'my [model] _1_'), {
      config: { _name_or_path: '/home/zoe/base' },
    });
    writeFileSync(
      join(model, 'README.md'),
      '---\nlicense: other\nlicense_name: "no: <b>#1</b>"\nlicense_link: "yes"\n---',
    );
    const examples = [{ prompt: 'A private example', answer: 'private' }];
    const reward = [{ type: 'contains', name: 'private part', reference: 'private word' }];
    const run = await noisyRun({ model, data: { system, examples }, reward });
    const report = await exported(run, { format });
    const card = textIn(report.path, 'README.md');

    const published = report.files
      .filter((name) => name !== 'adapter_config.json')
      .map((name) => textIn(report.path, name));
    for (const secret of ['Zoë', '/home/zoe', 'private', ...EXPORT_ROWS.map(({ prompt }) => prompt)])
      expect(published.join(), secret).not.toContain(secret);
    expect(frontMatterOf(card)).toMatchObject({
      license: 'other',
      license_name: 'no: <b>#1</b>',
      license_link: 'yes',
    });
    expect(frontMatterOf(card)).not.toHaveProperty('base_model');
    expect(card).toContain(`\n\`\`\`\`\`text\n${system}\n\`\`\`\`\`\n`);
    expect(card).toContain('# my \\[model\\] \\_1\\_, fine-tuned');
    expect(card).toContain('licence is no: \\<b\\>\\#1\\</b\\>.');
    expect(report.system).toBe(system);
    expect(report.usage[0].text).toContain('A private example');
  },
);

test.each([
  ['\uFEFF---\r\nlicense: mit\r\n---\r\n', 'mit'],
  ['---\nlicense:\n  - mit\n  - cc-by-4.0\n---', ['mit', 'cc-by-4.0']],
  ['---\nlicense: mit\ntags: [a\n---', 'mit'],
  ['---\nlicense: { a: 1 }\n---', 'unknown'],
  ['---\nlicense: *nowhere\n---', 'unknown'],
  ['license: mit', 'unknown'],
])('the card %j declares %j', async (card, license) => {
  const folder = folderWith({ 'README.md': card });
  expect((await readLicence({ source: folder, revision: null, folder }, '', {})).declared).toEqual({
    license,
  });
});
