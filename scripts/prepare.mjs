// Builds the package for `npm pack` and for an install from a git URL, which may start with no dependencies.
await import('./install.mjs');
await import('./build.mjs');
