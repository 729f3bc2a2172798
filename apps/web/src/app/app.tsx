import type { ReactElement } from 'react';
import { Tabs } from './tabs.tsx';

export function App(): ReactElement {
  return <Tabs />;
}
