import { Unplug } from 'lucide-react';
import { Component, type ReactNode } from 'react';
import { Button } from '../ui/button.tsx';
import { EmptyState } from '../ui/empty-state.tsx';

interface Props {
  /** Wraps the message, as a dialog must. */
  frame?: (message: ReactNode) => ReactNode;
  children: ReactNode;
}

/** Keeps a fault, or a part that failed to download, from taking the rest of the page with it. */
export class ErrorBoundary extends Component<Props, { error?: Error }> {
  override state: { error?: Error } = {};

  static getDerivedStateFromError(error: Error): { error: Error } {
    return { error };
  }

  override render(): ReactNode {
    const { error } = this.state;
    const { children, frame = (message) => message } = this.props;
    if (!error) return children;
    // Only a reload helps: React and the browser both remember a failed download.
    const reload = <Button onClick={() => location.reload()}>Reload the page</Button>;
    return frame(
      <EmptyState icon={Unplug} title="This part could not be shown" action={reload}>
        <p>Your plan is kept. If the server was stopped or upgraded, reload once it is running.</p>
        <p className="mono">{error.message}</p>
      </EmptyState>,
    );
  }
}
