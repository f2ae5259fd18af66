// Keeps Node from looking for a locked tree's packages in the node_modules folders above it.
import Module from "node:module";
import { sep } from "node:path";
import { pathToFileURL } from "node:url";

const tree = Buffer.from("TREE", "base64").toString() + sep;
const inside = (path) => (path + sep).startsWith(tree);
const lookupPaths = Module._nodeModulePaths;
Module._nodeModulePaths = (from) => lookupPaths(from).filter((path) => inside(path) || !inside(from));

function check(root, specifier, { parentURL }, found) {
  const bare = !/^([./\\]|[a-z]+:)/i.test(specifier);
  if (bare && parentURL?.startsWith(root) && found.url.startsWith("file:") && !found.url.startsWith(root)) {
    throw Object.assign(new Error(`Cannot find package '${specifier}' in the lock`), { code: "ERR_MODULE_NOT_FOUND" });
  }
  return found;
}

const root = pathToFileURL(tree).href;
if (Module.registerHooks) {
  Module.registerHooks({ resolve: (specifier, from, next) => check(root, specifier, from, next(specifier, from)) });
} else {
  Module.register("data:text/javascript," + encodeURIComponent(`${check}
    export const resolve = async (specifier, from, next) =>
      check(${JSON.stringify(root)}, specifier, from, await next(specifier, from));`));
}
