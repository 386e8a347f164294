import { useMutation } from "@tanstack/react-query";
import { useRef, useState } from "react";
import { api, type Schemas } from "../api/client";
import { ApiError } from "../api/errors";
import { Button } from "../ui/Button";
import { Form } from "../ui/Fields";
import { ErrorNotice } from "../ui/States";
import { showToast } from "../ui/Toasts";
import { type CardLink, mountCardLink, submitCardLink } from "./moovCardLink";
import { formatLastDigits } from "./rails";

type CardSession = Schemas["CardSession"];
type Props = { holderName: string; onAdded: (methodId?: string) => void };

async function createCardSession() {
  const { data } = await api.POST("/v1/payment-methods/card-sessions");
  if (!data) throw new ApiError();
  return data;
}

/** Creating a card session creates the user's Moov account, so it requires a click. */
export function CardForm(props: Props) {
  const session = useMutation({
    mutationFn: createCardSession,
    onSuccess({ recovered_methods: [recovered] }) {
      if (!recovered) return;
      showToast(
        `Added ${recovered.label} ${formatLastDigits(recovered)}, which you entered earlier`,
      );
      props.onAdded(recovered.id);
    },
  });
  return (
    <>
      <small>You enter the number in our card provider’s form. We never see it.</small>
      {session.data ? (
        <HostedForm session={session.data} {...props} />
      ) : (
        <>
          <ErrorNotice error={session.error} />
          <Button isBusy={session.isPending} onClick={() => session.mutate()}>
            Enter card details
          </Button>
        </>
      )}
    </>
  );
}

function HostedForm({ session, holderName, onAdded }: Props & { session: CardSession }) {
  const [height, setHeight] = useState(0);
  const submitButton = useRef<HTMLButtonElement>(null);
  const mountMutation = useMutation({
    async mutationFn(page: Document) {
      const cardLink = await mountCardLink(page, session);
      cardLink.onEnterKeyPress = () => submitButton.current?.click();
      new ResizeObserver(() => setHeight(page.body.offsetHeight)).observe(page.body);
      return cardLink;
    },
  });
  const addMutation = useMutation({
    async mutationFn(cardLink: CardLink) {
      cardLink.holderName = holderName;
      try {
        const provider_card_id = await submitCardLink(cardLink);
        const body = { kind: "card", provider_card_id } as const;
        return (await api.POST("/v1/payment-methods", { body })).data;
      } catch (error) {
        // Moov may have stored the card before a response was lost. A new session recovers it.
        const renewed = await createCardSession().catch(() => Promise.reject(error));
        cardLink.oauthToken = renewed.access_token;
        if (!renewed.recovered_methods.length) throw error;
        return renewed.recovered_methods[0];
      }
    },
    onSuccess(method) {
      showToast("Payment method added");
      onAdded(method?.id);
    },
  });
  return (
    <Form onSubmit={() => mountMutation.data && addMutation.mutate(mountMutation.data)}>
      <iframe
        className="card-form"
        title="Card details"
        src={`${import.meta.env.BASE_URL}card-form.html`}
        height={height}
        onLoad={({ currentTarget: { contentDocument } }) =>
          contentDocument && mountMutation.mutate(contentDocument)
        }
      />
      <ErrorNotice error={mountMutation.error ?? addMutation.error} />
      <Button
        ref={submitButton}
        type="submit"
        isBusy={mountMutation.isIdle || mountMutation.isPending || addMutation.isPending}
        disabled={mountMutation.isError}
      >
        Add
      </Button>
    </Form>
  );
}
