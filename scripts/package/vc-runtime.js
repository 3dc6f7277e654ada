/**
 * ONNX Runtime's Windows libraries need the Visual C++ runtime, which Windows does not include. Copies beside the
 * addon are found before the system's, which may be too old, and need no administrator.
 */
import { execFileSync } from 'node:child_process';
import { copyFileSync, existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

const RUNTIME_LIBRARY = /(?:msvcp|vcruntime)140\w*\.dll/gi;
const REMEDY =
  'Install or update Visual Studio with its C++ tools, ' +
  "or set WHETSTONE_VC_RUNTIME to a copy of its folder 'VC/Redist/MSVC/VERSION/ARCH/Microsoft.VC143.CRT'.";

function inVisualStudio(arch) {
  const locator = join(
    process.env['ProgramFiles(x86)'] ?? '',
    'Microsoft Visual Studio/Installer/vswhere.exe',
  );
  if (!existsSync(locator)) return undefined;
  const query = [
    '-latest',
    '-products',
    '*',
    '-utf8',
    '-find',
    `VC/Redist/MSVC/*/${arch}/*.CRT/msvcp140.dll`,
  ];
  const found = execFileSync(locator, query, { encoding: 'utf8' }).split(/\r?\n/).filter(Boolean);
  const newest = found.sort((a, b) => a.localeCompare(b, 'en', { numeric: true })).at(-1);
  return newest && join(newest, '..');
}

/** The minor version of the 14.x tools that linked a library, from its optional header. */
function toolsOf(library) {
  return library[library.readUInt32LE(0x3c) + 27];
}

/** The minor version in a library's version resource, whose fixed part begins with this signature. */
function versionOf(library) {
  return library.readUInt16LE(library.lastIndexOf(Buffer.from('bd04effe', 'hex')) + 8);
}

/** Copies into `folder` the parts of the runtime that the libraries there name, and those that they name in turn. */
export function addVcRuntime(
  folder,
  arch,
  source = process.env.WHETSTONE_VC_RUNTIME || inVisualStudio(arch),
) {
  if (!source) throw new Error(`The Visual C++ runtime for ${arch} was not found. ${REMEDY}`);
  const needed = toolsOf(readFileSync(join(folder, 'onnxruntime.dll')));

  // A set's iteration reaches what is added during it.
  const libraries = new Set(readdirSync(folder));
  for (const library of libraries) {
    for (const match of readFileSync(join(folder, library), 'latin1').match(RUNTIME_LIBRARY) ?? []) {
      const name = match.toLowerCase();
      if (libraries.has(name)) continue;
      const path = join(source, name);
      if (!existsSync(path) || versionOf(readFileSync(path)) < needed)
        throw new Error(`${source} has no ${name} of version 14.${needed} or later. ${REMEDY}`);
      copyFileSync(path, join(folder, name));
      libraries.add(name);
    }
  }
}
