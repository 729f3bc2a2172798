import { InputError } from '@rampwise/engine';

export interface AppEngineRouting {
  service?: string;
  version?: string;
  instance?: string;
}

/** Stands in for App Engine's front end: says which local server plays each service, version or instance. */
export class AppEngineHosts {
  private readonly urls = new Map<string, URL>();

  /** Each mapping reads `[[INSTANCE.]VERSION.]SERVICE=URL`. */
  constructor(mappings: string[]) {
    for (const mapping of mappings) {
      const [, name, url = ''] = /^([\w.-]+)=(https?:\/\/[^/?#]+)\/?$/i.exec(mapping) ?? [];
      if (!name || !URL.canParse(url)) {
        throw new InputError(
          `--app-engine takes SERVICE=URL or VERSION.SERVICE=URL with no path, such as default=http://localhost:8081. "${mapping}" is neither.`,
        );
      }
      this.urls.set(name, new URL(url));
    }
  }

  /** The most specific mapping wins, as App Engine falls back from a missing version to its service. */
  find({ service, version, instance }: AppEngineRouting): URL | undefined {
    const parts = [instance, version, service || 'default'].filter(Boolean);
    return parts.map((_, i) => this.urls.get(parts.slice(i).join('.'))).find(Boolean);
  }
}
