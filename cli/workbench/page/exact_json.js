// JSON whose numbers keep every digit, so that saving an edit changes no id in a tool's arguments.

const keepDigits = (key, value, { source }) =>
  typeof value === "number" && String(value) !== source ? JSON.rawJSON(source) : value;

/** @type {(text: string) => any} */
export const parse = (text) => JSON.parse(text, keepDigits);

/** @type {<T>(value: T) => T} */
export const copy = (value) => parse(JSON.stringify(value ?? null));

/** @type {(a: unknown, b: unknown) => boolean} Null and absent are the same. */
export const same = (a, b) => JSON.stringify(a ?? null) === JSON.stringify(b ?? null);

/** @type {(value: unknown) => string} */
export const pretty = (value) => JSON.stringify(value, null, 2) ?? "";

/** @type {(value: unknown) => string} A string as it is, and anything else as JSON. */
export const plain = (value) => (typeof value === "string" ? value : pretty(value ?? undefined));
