import { Component, type ReactNode, useEffect } from "react";
import { subscribeToLiveEvents } from "../api/live";
import { useCurrencies } from "../api/queries";
import { resumeSession, session } from "../api/session";
import { registerCurrencies } from "../lib/format";
import { IntentDialogs } from "../payments/IntentDialogs";
import { PinResetWarning } from "../profile/PinResetWarning";
import { SignInScreen } from "../signin/SignInScreen";
import { ErrorState } from "../ui/States";
import { Toasts } from "../ui/Toasts";
import { Brand } from "./Brand";
import { showEventToast } from "./eventToasts";
import { Navigation } from "./Navigation";
import { OutageBanner } from "./OutageBanner";
import { Routes } from "./routes";
import { useInitialRoute } from "./useInitialRoute";

export function App() {
  const sessionState = session.useValue();
  return (
    <ErrorBoundary>
      <OutageBanner />
      {sessionState.status === "signed-in" ? (
        <Wallet key={sessionState.userId} userId={sessionState.userId} />
      ) : sessionState.status === "signed-out" ? (
        <SignInScreen isRevoked={sessionState.isRevoked} />
      ) : (
        <SplashScreen
          error={sessionState.status === "failed" ? sessionState.error : null}
          onRetry={resumeSession}
        />
      )}
      <Toasts />
    </ErrorBoundary>
  );
}

function Wallet({ userId }: { userId: string }) {
  const currencies = useCurrencies();
  useEffect(() => subscribeToLiveEvents(showEventToast), []);
  const isRouteReady = useInitialRoute(userId);
  if (!currencies.data || !isRouteReady)
    return <SplashScreen error={currencies.error} onRetry={currencies.refetch} />;
  registerCurrencies(currencies.data.data);
  return (
    <div className="wallet">
      <Navigation />
      <main>
        <PinResetWarning />
        <IntentDialogs userId={userId} />
        <Routes />
      </main>
    </div>
  );
}

function SplashScreen({ error, onRetry }: { error: Error | null; onRetry: () => void }) {
  return (
    <main className="splash">
      <h1>
        <Brand />
      </h1>
      {error ? (
        <ErrorState error={error} onRetry={onRetry} />
      ) : (
        <span className="spinner" role="status" aria-label="Loading" />
      )}
    </main>
  );
}

/** Renders a reload button after a rendering error, instead of a blank page. */
class ErrorBoundary extends Component<{ children: ReactNode }, { hasError: boolean }> {
  state = { hasError: false };
  static getDerivedStateFromError = () => ({ hasError: true });

  render() {
    if (!this.state.hasError) return this.props.children;
    const error = new Error("Something went wrong in the app.");
    return <SplashScreen error={error} onRetry={() => location.reload()} />;
  }
}
