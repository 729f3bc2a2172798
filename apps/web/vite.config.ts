import react from '@vitejs/plugin-react';
import { defineConfig } from 'vite';

const api = process.env.RAMPWISE_API;

export default defineConfig({
  root: import.meta.dirname,
  // Relative, so that one build works under any path prefix.
  base: './',
  plugins: [react()],
  // The content security policy allows no data: URLs.
  build: { assetsInlineLimit: 0 },
  server: { host: '127.0.0.1', proxy: api ? { '/api': api, '/v2': api, '/healthz': api } : undefined },
});
