export const PLAYWRIGHT: string;
export const QUIET_FLAGS: string[];
export function findChromium(): string | undefined;
export function ensureChromium(): string;
