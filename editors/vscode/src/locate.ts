// Finds the server's program. Nothing here depends on the folder that is open.
import { accessSync, constants, statSync } from 'node:fs';
import { homedir } from 'node:os';
import * as path from 'node:path';

export const programName = process.platform === 'win32' ? 'ragrev-lsp.exe' : 'ragrev-lsp';

/** Returns the program that the setting names, else the one in bundleDir, else one on searchPath. */
export function locateServer(setting: string, bundleDir: string, searchPath: string): string {
  if (setting !== '') {
    const named = setting.replace(/^~(?=[/\\])/, homedir);
    if (!path.isAbsolute(named)) {
      throw new Error(`The setting ragrev.serverPath is "${setting}"; make it a full path, or clear it.`);
    }
    if (!isProgram(named)) {
      throw new Error(`The setting ragrev.serverPath names ${named}, which is not a program; correct it, or clear it.`);
    }
    return named;
  }
  // A relative entry of the PATH would be looked up in the checkout.
  const found = [bundleDir, ...searchPath.split(path.delimiter)]
    .filter((dir) => path.isAbsolute(dir))
    .map((dir) => path.join(dir, programName))
    .find(isProgram);
  if (found === undefined) {
    throw new Error('ragrev-lsp is neither in this extension nor on the PATH; install it, or set ragrev.serverPath.');
  }
  return found;
}

function isProgram(file: string): boolean {
  try {
    accessSync(file, constants.X_OK);
    return statSync(file).isFile();
  } catch {
    return false;
  }
}
