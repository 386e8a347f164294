import { apiHooks } from "../api/client";
import { isApiError } from "../api/errors";
import { type Card, useCards } from "../api/queries";
import { formatMinorUnits } from "../lib/format";
import { replaceRoute } from "../lib/navigation";
import { useOrder } from "../payments/intents";
import { useQuote } from "../payments/QuotedPayment";
import { LinkButton } from "../ui/Button";
import { ConfirmationSheet, Sheet } from "../ui/Sheet";
import { Skeleton } from "../ui/States";
import { showToast } from "../ui/Toasts";

/** Closes an empty card. A balance must be moved first, or forfeited if it is too small to move. */
export function CloseCardSheet({ card, onClose }: { card: Card; onClose: () => void }) {
  const closeMutation = apiHooks.useMutation("delete", "/v1/cards/{card_id}", {
    onSuccess() {
      showToast("Card closed");
      replaceRoute("/cards");
    },
  });
  const order = useOrder(onClose);
  const { id, currency, balance_minor: amount_minor } = card;
  const otherCards = useCards().data?.filter((other) => other.id !== id) ?? [];
  const target = otherCards.find((other) => other.currency === currency) ?? otherCards[0];
  const quoteQuery = useQuote(
    amount_minor && target
      ? { card_id: id, to_card_id: target.id, currency, amount_minor }
      : undefined,
  );
  const sheetProps = { title: `Close ${card.name}?`, onClose };
  const balance = formatMinorUnits(amount_minor, currency);
  if (!amount_minor || !target) {
    return (
      <ConfirmationSheet
        {...sheetProps}
        confirmLabel="Close card"
        mutation={closeMutation}
        onConfirm={() => closeMutation.mutate({ params: { path: { card_id: id } } })}
      >
        Its activity and statements stay under Cards.
      </ConfirmationSheet>
    );
  }
  if (isApiError(quoteQuery.error, "amount_too_small")) {
    const label = `Give up ${balance} and close`;
    return (
      <ConfirmationSheet
        {...sheetProps}
        confirmLabel={label}
        mutation={{ isPending: order.isBusy, error: order.error ?? null }}
        onConfirm={() =>
          order.submitOrder(
            { kind: "forfeit", id, body: { amount_minor } },
            `${label} ${card.name}`,
          )
        }
      >
        Its last {balance} is too little to convert. You can give it up and close the card.
      </ConfirmationSheet>
    );
  }
  return (
    <Sheet {...sheetProps}>
      {quoteQuery.isLoading ? (
        <Skeleton rowCount={1} />
      ) : (
        <>
          <p className="muted">It still holds {balance}. Move that to another card first.</p>
          <LinkButton to={`/move?card=${id}`}>Move money</LinkButton>
        </>
      )}
    </Sheet>
  );
}
