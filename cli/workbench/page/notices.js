// Tells the person what has happened: in passing, or for as long as it holds.
import { fill, h } from "./dom.js";

/** @typedef {import("./dom.js").Child} Child */

const TOAST_MS = 6000;
const banners = new Map();
let timer;

/** @type {(content: Child, tone?: "bad") => void} Bad news stays until there is other news. */
export function toast(content, tone) {
  const region = document.getElementById("toast");
  const close = () => fill(region);
  const dismiss = h("button", { type: "button", onclick: close, "aria-label": "Dismiss" }, "×");
  fill(region, h("div", { class: tone }, content, tone && dismiss));
  clearTimeout(timer);
  if (!tone) timer = setTimeout(close, TOAST_MS);
}

/** @type {(topic: string, content: Child) => void} Without content, takes the banner down. */
export function banner(topic, content) {
  const next = content ? h("div.banner", content) : null;
  if (next?.textContent === banners.get(topic)?.textContent) return;
  banners.get(topic)?.remove();
  banners.set(topic, next);
  if (next) document.getElementById("banners").append(next);
}
