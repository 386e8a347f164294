import { Check } from "lucide-react";
import { useSearchParams } from "wouter";
import { LinkButton } from "./Button";
import { IconAvatar } from "./Rows";

/** Whether the URL has the `done` parameter, which is set after a completed order. */
export const useIsSuccessScreen = () => useSearchParams()[0].has("done");

export const SuccessAvatar = () => <IconAvatar icon={Check} tone="completed" isLarge />;

export const DoneButton = () => (
  <LinkButton to="/" replace>
    Done
  </LinkButton>
);
