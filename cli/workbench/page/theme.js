// Light or dark: the system's, until the person picks the other.

const system = matchMedia("(prefers-color-scheme: dark)");
const systemTheme = () => (system.matches ? "dark" : "light");
const current = () => localStorage.getItem("theme") ?? systemTheme();
const other = () => (current() === "dark" ? "light" : "dark");

function apply() {
  document.documentElement.dataset.theme = current();
  document.getElementById("theme").textContent = other() === "dark" ? "Dark theme" : "Light theme";
}

/** @type {() => void} */
export function switchTheme() {
  if (other() === systemTheme()) localStorage.removeItem("theme");
  else localStorage.setItem("theme", other());
  apply();
}

system.addEventListener("change", apply);
apply();
