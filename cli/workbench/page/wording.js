// Numbers, times and codes as people read them.

const NAMES = {
  readyMade: "ready-made",
  heldout: "held out",
  input: "input",
  expectedOutput: "reply",
  rejectedOutput: "rejected reply",
};

/** @type {(count: number) => string} */
export const grouped = (count) => count.toLocaleString("en");

/** @type {(count: number, noun: string, plural?: string) => string} */
export const counted = (count, noun, plural = `${noun}s`) =>
  `${grouped(count)} ${count === 1 ? noun : plural}`;

/** @type {(code: string) => string} For a set, a side, a member or a reason. */
export const spelled = (code) =>
  Object.hasOwn(NAMES, code) ? NAMES[code] : code.replaceAll("_", " ");

/** @type {(text: string) => string} */
export const capitalized = (text) => text.charAt(0).toUpperCase() + text.slice(1);

/** @type {(value: number) => string} */
export const figure = (value) => String(Number(value.toPrecision(4)));

/** @type {(time: string | undefined) => string} In the browser's time zone. */
export function moment(time) {
  const date = new Date(time);
  if (!time || Number.isNaN(date.getTime())) return typeof time === "string" ? time : "";
  return date.toLocaleString("en-GB", { dateStyle: "medium", timeStyle: "short" });
}
