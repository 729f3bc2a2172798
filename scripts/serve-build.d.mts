export const BUILT_CLI: string;
export function serveBuild(flags?: string[], cli?: string): Promise<{ url: string; stop(): Promise<void> }>;
