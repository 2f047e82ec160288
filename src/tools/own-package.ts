import Module from "node:module";
import { fileURLToPath } from "node:url";

const NAME = "deskhand";
const ENTRY = new URL("../../dist/index.js", import.meta.url).href;
const FOUND = { url: ENTRY, shortCircuit: true };

/** What Node 20's types do not have. */
interface Loaders {
  registerHooks?(hooks: {
    resolve(specifier: string, context: object, next: (specifier: string, context: object) => object): object;
  }): void;
  _resolveFilename(specifier: string, ...rest: unknown[]): string;
}

let lent = false;

/** Makes "deskhand" mean this running copy in any file, so that a user's folder needs no `npm install`. */
export function lendOwnPackage(): void {
  if (lent) return;
  lent = true;
  const loaders = Module as unknown as Loaders;
  if (loaders.registerHooks) {
    loaders.registerHooks({
      resolve: (specifier, context, next) => (specifier === NAME ? FOUND : next(specifier, context)),
    });
    return;
  }
  // Before Node 22.15, a hook runs on a thread of its own, and does not see `require`.
  const hook = `export const resolve = (specifier, context, next) =>
    specifier === "${NAME}" ? ${JSON.stringify(FOUND)} : next(specifier, context);`;
  Module.register(`data:text/javascript,${encodeURIComponent(hook)}`);
  const resolveFilename = loaders._resolveFilename.bind(Module);
  loaders._resolveFilename = (specifier, ...rest) =>
    resolveFilename(specifier === NAME ? fileURLToPath(ENTRY) : specifier, ...rest);
}
