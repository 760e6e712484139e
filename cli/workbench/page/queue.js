// Runs what the person asks for one thing at a time, in the order asked.
import { h } from "./dom.js";
import { toast } from "./notices.js";

const waiting = [];
let isRunning = false;
let isStarting = false;

/** Ends a task that has already shown why it failed. */
export class Halt extends Error {}

async function drain() {
  isRunning = true;
  while (waiting.length > 0) {
    try {
      isStarting = true;
      const done = waiting.shift()();
      isStarting = false;
      await done;
    } catch (error) {
      isStarting = false;
      // What was typed ahead was meant for a state that has not come about.
      waiting.length = 0;
      if (!(error instanceof Halt)) toast(h("span", error.message), "bad");
      if (error instanceof TypeError) reportError(error);
    }
  }
  isRunning = false;
}

/** @type {(task: () => unknown) => void} One that a task adds as it starts is part of that one. */
export function enqueue(task) {
  if (isStarting) waiting.unshift(task);
  else waiting.push(task);
  if (!isRunning) drain();
}

/** @type {() => boolean} */
export const isBusy = () => isRunning;
