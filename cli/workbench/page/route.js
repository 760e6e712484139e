// Keeps the view and its parameters in the fragment, as in #/examples?tag=tone&id=chat:s1:t1.
import { keepToken } from "./api.js";
import { leaveEditor, openEditor } from "./unsaved.js";

/** @typedef {Record<string, string | undefined>} Parameters */

// Browsers ignore a page that rewrites its address at the rate of a held key.
const REWRITE_MS = 100;

let shown = "#/examples";
let show;
let timer;

/** @type {(view: string, parameters?: Parameters) => string} */
export function address(view, parameters = {}) {
  const query = new URLSearchParams(Object.entries(parameters).filter(([, value]) => value));
  return `#/${view}${query.size > 0 ? "?" : ""}${query}`.replaceAll("%3A", ":");
}

function enter(hash) {
  clearTimeout(timer);
  shown = hash;
  const [, view, query] = hash.match(/^#?\/?([^?]*)\??(.*)/);
  show(view, Object.fromEntries(new URLSearchParams(query)));
}

/** @type {(hash: string, options?: {replaces?: boolean}) => void} */
export function go(hash, { replaces } = {}) {
  leaveEditor(() => {
    history.replaceState(history.state, "", replaces ? hash : shown);
    if (hash !== location.hash) history.pushState(null, "", hash);
    enter(hash);
  });
}

/** @type {(hash: string, state: unknown) => void} For a change that the view has made itself. */
export function note(hash, state) {
  shown = hash;
  clearTimeout(timer);
  timer = setTimeout(() => history.replaceState(state, "", hash), REWRITE_MS);
}

function follow() {
  const token = location.hash.match(/^#token=([^&]+)/)?.[1];
  if (token) {
    keepToken(token);
    history.replaceState(null, "", shown);
    if (openEditor()) return;
  }
  const wanted = location.hash;
  if (!openEditor()?.isDirty()) return leaveEditor(() => enter(wanted));
  history.pushState(null, "", shown);
  go(wanted);
}

/** @type {(onChange: (view: string, parameters: Parameters) => void) => void} */
export function startRouting(onChange) {
  show = onChange;
  addEventListener("popstate", follow);
  follow();
}
