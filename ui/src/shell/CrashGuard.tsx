import { TriangleAlert } from "lucide-react";
import { Component, type ReactNode } from "react";
import { Button } from "../components/Button";
import { EmptyState } from "../components/Feedback";

/** Without it an error in drawing leaves a blank page, as when a tab stays open over an upgrade. */
export class CrashGuard extends Component<{ children: ReactNode }, { error?: Error }> {
  override state: { error?: Error } = {};

  static getDerivedStateFromError = (error: Error) => ({ error });

  override render() {
    if (!this.state.error) return this.props.children;
    return (
      <EmptyState icon={TriangleAlert} tone="bad" title="The explorer has stopped">
        <p className="muted" role="alert">
          {this.state.error.message}
        </p>
        <Button onClick={() => location.reload()}>Reload</Button>
      </EmptyState>
    );
  }
}
