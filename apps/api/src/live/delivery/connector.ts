import { lookup } from 'node:dns/promises';
import { isIP, type LookupFunction } from 'node:net';
import { buildConnector } from 'undici';
import { type Destinations, portOf } from './destinations.ts';

/** Gives a host name's addresses. */
export type Resolver = (host: string) => Promise<string[]>;

/** Names under `localhost` mean loopback (RFC 6761), which not every system's resolver knows. */
export const systemResolver: Resolver = async (host) =>
  (await lookup(host.endsWith('.localhost') ? 'localhost' : host, { all: true })).map(({ address }) => address);

/** Opens connections only to addresses that have passed the check, so a second look-up cannot swap one in. */
export function guardedConnector(destinations: Destinations, resolve: Resolver): buildConnector.connector {
  const permitted = async (host: string, port: number): Promise<string[]> => {
    const found = isIP(host) ? [host] : await resolve(host);
    const refusals = found.map((address) => destinations.refusalOfAddress(host, address, port));
    const addresses = found.filter((_, i) => !refusals[i]);
    if (!addresses.length) throw new Error(refusals[0] ?? `${host} has no address.`);
    return addresses;
  };
  return (options, callback) => {
    permitted(options.hostname, portOf(options))
      .then((addresses) => {
        const pinned: LookupFunction = (_host, _options, found) =>
          found(
            null,
            addresses.map((address) => ({ address, family: isIP(address) })),
          );
        buildConnector({ lookup: pinned, autoSelectFamily: true, maxCachedSessions: 0 })(options, callback);
      })
      .catch((error: Error) => callback(error, null));
  };
}
