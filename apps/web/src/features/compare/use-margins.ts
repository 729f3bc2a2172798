import type { Margins } from '@rampwise/engine/what-if';
import { type UseQueryResult, useQuery } from '@tanstack/react-query';
import { create } from 'zustand';
import { post } from '../../api/client.ts';
import { useSimulation } from '../../api/use-simulation.ts';
import { standingOf } from '../../state/standing.ts';

/** Margins take a hundred simulations, so they wait until typing has stopped. */
const QUIET_MS = 700;

export const useMarginProgress = create<{ done?: number }>(() => ({}));

/** The margins of the plan on screen. There is nothing to ask while it fails. */
export function useMargins(): { fails: boolean; query: UseQueryResult<Margins> } {
  const plan = useSimulation((state) => state.plan);
  const stale = useSimulation((state) => state.stale);
  const fails = useSimulation(({ result }) => result !== undefined && standingOf(result).tone === 'fail');
  const asked = plan && { ...plan, name: undefined, scenarios: undefined };
  const query = useQuery({
    queryKey: ['margins', stale ? null : asked],
    enabled: Boolean(asked) && !stale && !fails,
    queryFn: async ({ signal }) => {
      useMarginProgress.setState({ done: undefined });
      await new Promise((quiet) => setTimeout(quiet, QUIET_MS));
      return post<Margins>('margins', asked, { signal, onProgress: (done) => useMarginProgress.setState({ done }) });
    },
  });
  return { fails, query };
}
