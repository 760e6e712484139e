// Calls the server that openapi.json describes.
import { parse } from "./exact_json.js";
import { banner } from "./notices.js";

/**
 * @typedef {Record<string, any>} Example An Entry or a Detail of openapi.json.
 * @typedef {Record<string, string>} Filters
 */

const GONE = "The server does not answer. Start emend review again, and open its new address.";
const NO_TOKEN = "This tab has no valid token. Open the whole address that emend review printed.";

export class ApiError extends Error {
  /** @param {number} status 0 if there was no answer. @param {string} message */
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

/** @type {(token: string) => void} */
export const keepToken = (token) => sessionStorage.setItem("token", token);

async function call(method, path, { query, body, read = JSON.parse } = {}) {
  const headers = { Authorization: `Bearer ${sessionStorage.getItem("token") ?? ""}` };
  if (body) headers["Content-Type"] = "application/json";
  const url = `/api/${path.map(encodeURIComponent).join("/")}`;
  const search = query ? `?${new URLSearchParams(query)}` : "";
  let response, text;
  try {
    response = await fetch(url + search, { method, headers, body: JSON.stringify(body) });
    text = await response.text();
  } catch {
    banner("connection", GONE);
    throw new ApiError(0, "The server does not answer.");
  }
  banner("connection", response.status === 401 && NO_TOKEN);
  if (response.ok) return read(text);
  if (response.status === 401) throw new ApiError(401, "The server does not know this tab.");
  throw new ApiError(response.status, text.startsWith("{") ? JSON.parse(text).error : text);
}

/** @type {Record<string, (...parameters: any[]) => Promise<any>>} These throw ApiError. */
export const api = {
  list: (query) => call("GET", ["examples"], { query: { ...query, view: "brief" } }),
  example: (id) => call("GET", ["examples", id], { read: parse }),
  fix: ({ id, version }, fields) =>
    call("PATCH", ["examples", id], { body: { ...fields, version }, read: parse }),
  fixAll: (query, body) => call("PATCH", ["examples"], { query, body }),
  add: (body) => call("POST", ["examples"], { body, read: parse }),
  undo: (change) => call("POST", ["undo"], { body: { change } }),
  row: (format, id) => call("GET", ["rows", format, id]),
  overview: (query) => call("GET", ["overview"], { query }),
  reload: () => call("POST", ["reload"], { body: {} }),
  history: () => call("GET", ["history"]),
  run: (id) => call("GET", ["runs", id]),
  comparison: (a, b, common) => call("GET", ["comparisons", a, b], { query: { common } }),
};

/**
 * Makes a function that passes on a promise's outcome only if no later one was given to it.
 * @returns {<T>(promise: Promise<T>, use: (value: T) => void, fail: (error: Error) => void)
 *   => Promise<void>}
 */
export function latestOnly() {
  let latest;
  return (promise, use, fail) => {
    latest = promise;
    const ifLatest = (then) => (outcome) => void (latest === promise && then(outcome));
    return promise.then(ifLatest(use), ifLatest(fail));
  };
}
