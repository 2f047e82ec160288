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

let lending: Promise<unknown> | undefined;

/** Makes "deskhand" mean this running copy in any file, so that a user's folder needs no `npm install`. */
export async function lendOwnPackage(): Promise<void> {
  if (!lending) addHooks();
  // Loaded first, since `require` fails on a module that another file is in the middle of importing.
  lending ??= import(ENTRY);
  await lending;
}

function addHooks(): void {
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
