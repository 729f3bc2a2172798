import { QueryClient } from '@tanstack/react-query';

/** Answers follow from the request alone, so they never go stale; and a server on loopback works while offline. */
export const queryClient = new QueryClient({
  defaultOptions: {
    queries: {
      staleTime: Number.POSITIVE_INFINITY,
      gcTime: 30_000,
      retry: false,
      networkMode: 'always',
      structuralSharing: false,
      refetchOnWindowFocus: false,
    },
    mutations: { networkMode: 'always' },
  },
});
