import { useEffect, useState } from "react";
import { replaceRoute } from "../lib/navigation";
import { clearProgress } from "../signin/progress";

const STORAGE_KEY = "payzer.routeOwner";

/**
 * Leaves the sign-in history entries, and goes to Home if this tab's route belongs to another user.
 * Returns whether that is done.
 */
export function useInitialRoute(userId: string) {
  const [isReady, setReady] = useState(false);
  useEffect(() => {
    clearProgress().then(() => {
      if ((sessionStorage.getItem(STORAGE_KEY) ?? userId) !== userId) replaceRoute("/");
      sessionStorage.setItem(STORAGE_KEY, userId);
      setReady(true);
    });
  }, [userId]);
  return isReady;
}
