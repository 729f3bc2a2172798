import { networkInterfaces } from 'node:os';
import { InputError } from '@rampwise/engine';
import ipaddr from 'ipaddr.js';

const unbracketed = (host: string): string => host.replace(/^\[(.*)\]$/, '$1');

/** The address that a host spells, with an IPv4 one taken out of its IPv6 wrapping; undefined for a name. */
function addressOf(host: string): ipaddr.IPv4 | ipaddr.IPv6 | undefined {
  return ipaddr.isValid(unbracketed(host)) ? ipaddr.process(unbracketed(host)) : undefined;
}

const canonical = (host: string): string => addressOf(host)?.toString() ?? host.toLowerCase().replace(/\.$/, '');

/** Takes the `hostname` of a parsed URL, or an address. */
export function isLoopback(host: string): boolean {
  const address = addressOf(host);
  return address ? address.range() === 'loopback' : /(^|\.)localhost$/.test(canonical(host));
}

export const portOf = ({ port, protocol }: { port: string; protocol: string }): number =>
  Number(port) || (protocol === 'https:' ? 443 : 80);

function parseAllowed(text: string): { host: string; port?: number } {
  const authority = ipaddr.IPv6.isValid(text) ? `[${text}]` : text.replace(/^https?:\/\//i, '').replace(/\/$/, '');
  if (!/^[\w.:[\]-]+$/.test(authority) || !URL.canParse(`http://${authority}`)) {
    throw new InputError(
      `--allow-target takes one host name or address, with or without a port, such as staging.internal or 10.0.0.7:8080. "${text}" is neither.`,
    );
  }
  const port = /:(\d+)$/.exec(authority)?.[1];
  return { host: canonical(new URL(`http://${authority}`).hostname), port: port ? Number(port) : undefined };
}

const OWN_API = "This is Rampwise's own address, to which it never delivers. Use your handler's.";

/** Where tasks may be sent. Each check gives the reason for a refusal, or nothing. */
export class Destinations {
  /** The port of the server that we are part of. */
  ownPort: number | undefined;
  private readonly allowed: ReturnType<typeof parseAllowed>[];

  constructor(allowTargets: string[]) {
    this.allowed = allowTargets.map(parseAllowed);
  }

  /** Judges a URL by how it is written, with no look-up. */
  refusalOfUrl(url: URL): string | undefined {
    const port = portOf(url);
    if (url.protocol !== 'http:' && url.protocol !== 'https:') return 'Only http and https URLs can be delivered to.';
    if (this.isOwn(url.hostname, port)) return OWN_API;
    if (isLoopback(url.hostname) || this.isNamed(url.hostname, port)) return undefined;
    return `Rampwise delivers only to loopback and to hosts that you allow. Start it with --allow-target ${unbracketed(url.hostname)} to deliver there.`;
  }

  /** Judges the address that a host turned out to have. A name never opens the link-local range, where metadata servers live. */
  refusalOfAddress(host: string, address: string, port: number): string | undefined {
    if (this.isOwn(address, port)) return OWN_API;
    if (isLoopback(address) || this.isNamed(address, port)) return undefined;
    if (this.isNamed(host, port) && addressOf(address)?.range() !== 'linkLocal') return undefined;
    return `${host} is at ${address}, which is not allowed. Start Rampwise with --allow-target ${address} to deliver there.`;
  }

  private isNamed(host: string, port: number): boolean {
    const name = canonical(host);
    return this.allowed.some((entry) => entry.host === name && (entry.port ?? port) === port);
  }

  private isOwn(host: string, port: number): boolean {
    if (port !== this.ownPort) return false;
    if (isLoopback(host) || addressOf(host)?.range() === 'unspecified') return true;
    return Object.values(networkInterfaces()).some((addresses) =>
      addresses?.some(({ address }) => canonical(address) === canonical(host)),
    );
  }
}
