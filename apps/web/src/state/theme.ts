import { create } from 'zustand';

type Theme = 'light' | 'dark';

const KEY = 'rampwise.v1.theme';
const systemIsDark = matchMedia('(prefers-color-scheme: dark)');
const systemTheme = (): Theme => (systemIsDark.matches ? 'dark' : 'light');

function chosenTheme(): Theme {
  try {
    const stored = localStorage.getItem(KEY);
    return stored === 'light' || stored === 'dark' ? stored : systemTheme();
  } catch {
    return systemTheme();
  }
}

export const useTheme = create<{ theme: Theme }>(() => ({ theme: chosenTheme() }));

function show(theme: Theme): void {
  document.documentElement.dataset.theme = theme;
  useTheme.setState({ theme });
}

/** Choosing the system's own theme goes back to following the system. */
export function chooseTheme(theme: Theme): void {
  show(theme);
  try {
    if (theme === systemTheme()) localStorage.removeItem(KEY);
    else localStorage.setItem(KEY, theme);
  } catch {
    // Without storage the choice lasts until the page is closed.
  }
}

export function followTheme(): void {
  show(chosenTheme());
  systemIsDark.addEventListener('change', () => show(chosenTheme()));
}
