import { createStore } from "./store";

export type Theme = "system" | "light" | "dark";
const STORAGE_KEY = "payzer.theme";
const darkSchemeQuery = matchMedia("(prefers-color-scheme: dark)");

export const theme = createStore((localStorage.getItem(STORAGE_KEY) ?? "system") as Theme);
export const isDark = createStore(false);

export function selectTheme(selectedTheme: Theme) {
  localStorage.setItem(STORAGE_KEY, selectedTheme);
  theme.setValue(selectedTheme);
}

/** Toggles light and dark. If the result matches the system theme, selects `system`. */
export function toggleTheme() {
  const shouldBeDark = !isDark.getValue();
  selectTheme(
    shouldBeDark === darkSchemeQuery.matches ? "system" : shouldBeDark ? "dark" : "light",
  );
}

function applyTheme() {
  const isDarkTheme =
    theme.getValue() === "system" ? darkSchemeQuery.matches : theme.getValue() === "dark";
  document.documentElement.dataset.theme = isDarkTheme ? "dark" : "light";
  document
    .querySelector("[name=theme-color]")
    ?.setAttribute("content", isDarkTheme ? "#0c0d12" : "#f5f5f2");
  isDark.setValue(isDarkTheme);
}

theme.subscribe(applyTheme);
darkSchemeQuery.addEventListener("change", applyTheme);
applyTheme();
