import { useMutation } from "@tanstack/react-query";
import { Ban, Download, KeyRound, Smartphone, UserX } from "lucide-react";
import { useState } from "react";
import { Link } from "wouter";
import { api, apiHooks, PAGINATION_OPTIONS } from "../api/client";
import { isApiError } from "../api/errors";
import { clearSession } from "../api/session";
import { saveFile } from "../lib/download";
import { formatPhoneNumber } from "../lib/format";
import { navigateBack } from "../lib/navigation";
import { PinSheet } from "../payments/PinSheet";
import { useNewPin } from "../signin/useNewPin";
import { useOtpSender } from "../signin/useOtpSender";
import { Button } from "../ui/Button";
import { DigitsField, Form } from "../ui/Fields";
import { PhoneField, usePhoneInput } from "../ui/PhoneField";
import { Avatar, IconAvatar, Row, RowList } from "../ui/Rows";
import { Screen } from "../ui/Screen";
import { EmptyState, ErrorNotice, InfiniteList } from "../ui/States";
import { showToast } from "../ui/Toasts";

function completeChange(message: string) {
  showToast(message);
  navigateBack("/security");
}

const ForgotPinLink = () => (
  <small>
    <Link to="/security/reset">I forgot my PIN</Link>
  </small>
);

export function SecurityScreen() {
  const [isClosing, setClosing] = useState(false);
  const [isReturnOffered, setReturnOffered] = useState(false);
  const closeMutation = apiHooks.useMutation("post", "/v1/users/me/close", {
    onSuccess() {
      showToast("Your account is closed");
      clearSession();
    },
    onError(error: Error) {
      if (isApiError(error, "account_not_empty")) {
        setReturnOffered(Boolean(error.problem?.can_return_payments));
      }
    },
  });
  const download = useMutation({
    mutationFn: () => api.GET("/v1/users/me/export", { parseAs: "blob" }),
    onSuccess: ({ data }) => saveFile(data, "account-data.json"),
  });
  return (
    <Screen title="Security and privacy" backPath="/profile">
      <RowList>
        <Row to="/security/pin" avatar={<IconAvatar icon={KeyRound} />} title="Change PIN" />
        <Row
          to="/security/phone"
          avatar={<IconAvatar icon={Smartphone} />}
          title="Change phone number"
        />
        <Row to="/security/blocked" avatar={<IconAvatar icon={Ban} />} title="Blocked people" />
      </RowList>
      <small>You can be signed in on one device at a time.</small>
      <RowList>
        <Row
          onClick={() => download.isPending || download.mutate()}
          avatar={<IconAvatar icon={Download} />}
          title="Download your data"
          detail={download.isPending ? "Preparing…" : "Everything we hold about you"}
        />
        <Row
          onClick={() => setClosing(true)}
          avatar={<IconAvatar icon={UserX} tone="danger" />}
          title="Close account"
        />
      </RowList>
      <ErrorNotice error={download.error} />
      {isClosing && (
        <PinSheet
          title="Close your account?"
          dangerLabel={isReturnOffered ? "Return the payments and close" : "Close account for good"}
          isBusy={closeMutation.isPending}
          error={closeMutation.error}
          onSubmitPin={(pin) =>
            closeMutation.mutate({ body: { pin, return_payments: isReturnOffered } })
          }
          onClose={() => {
            setClosing(false);
            setReturnOffered(false);
            closeMutation.reset();
          }}
        >
          {isReturnOffered
            ? "Your balance is the latest payments you received. You can return them to their senders."
            : "Your cards must be empty; strangers’ small payments go back to them."}{" "}
          We keep your names, numbers and bank details for our records, for a limited time and for
          staff only. Your picture and notes are erased. This can’t be undone.
        </PinSheet>
      )}
    </Screen>
  );
}

export function PinChangeScreen() {
  const [pin, setPin] = useState("");
  const newPin = useNewPin("New PIN");
  const changeMutation = apiHooks.useMutation("put", "/v1/users/me/pin", {
    onSuccess: () => completeChange("PIN changed"),
    onError(error: Error) {
      if (isApiError(error, "pin_too_simple")) newPin.clearIfRejected(error);
      else setPin("");
    },
  });
  function handleSubmit() {
    const new_pin = newPin.getConfirmedPin();
    if (new_pin) changeMutation.mutate({ body: { pin, new_pin } });
  }
  return (
    <Screen title="Change PIN" backPath="/security">
      <Form className="stack fill" onSubmit={handleSubmit}>
        <DigitsField label="Current PIN" isMasked hasInitialFocus value={pin} onChange={setPin} />
        <ForgotPinLink />
        {newPin.fields}
        <ErrorNotice error={newPin.mismatchError ?? changeMutation.error} />
        <Button type="submit" isBusy={changeMutation.isPending}>
          Change PIN
        </Button>
      </Form>
    </Screen>
  );
}

export function PhoneChangeScreen() {
  const phone = usePhoneInput();
  const [isOtpSent, setOtpSent] = useState(false);
  const [code, setCode] = useState("");
  const [pin, setPin] = useState("");
  const otpSender = useOtpSender(phone.e164, "phone_change");
  const changeMutation = apiHooks.useMutation("put", "/v1/users/me/phone", {
    onSuccess: () => completeChange("Number changed"),
    onError: () => setPin(""),
  });
  return (
    <Screen title="Change number" backPath="/security">
      {isOtpSent ? (
        <Form onSubmit={() => changeMutation.mutate({ body: { phone: phone.e164, code, pin } })}>
          <p className="muted">We texted a code to {formatPhoneNumber(phone.e164)}.</p>
          <DigitsField label="Code" hasInitialFocus value={code} onChange={setCode} />
          <DigitsField label="PIN" isMasked value={pin} onChange={setPin} />
          <ForgotPinLink />
          <ErrorNotice error={changeMutation.error ?? otpSender.error} />
          <Button type="submit" isBusy={changeMutation.isPending}>
            Change number
          </Button>
          {otpSender.resendButton}
        </Form>
      ) : (
        <Form onSubmit={() => otpSender.sendOtp(() => setOtpSent(true))}>
          <p className="muted">
            Your money and history move with you. We text your old number too.
          </p>
          <PhoneField label="New phone number" phone={phone} />
          <ErrorNotice error={otpSender.error} />
          <Button type="submit" isBusy={otpSender.isBusy}>
            Text me a code
          </Button>
          <Button
            variant="plain"
            onClick={({ currentTarget }) => {
              otpSender.clearError();
              setOtpSent(Boolean(currentTarget.form?.reportValidity()));
            }}
          >
            I already have a code
          </Button>
        </Form>
      )}
    </Screen>
  );
}

export function BlockedContactsScreen() {
  return (
    <Screen title="Blocked people" backPath="/security">
      <InfiniteList
        query={apiHooks.useInfiniteQuery("get", "/v1/blocks", {}, PAGINATION_OPTIONS)}
        empty={
          <EmptyState icon={Ban} title="Nobody is blocked">
            To block someone, open their request or payment and tap their name.
          </EmptyState>
        }
      >
        {(contacts) => (
          <RowList>
            {contacts.map((contact) => (
              <Row
                key={contact.id}
                to={`/people/${contact.id}`}
                avatar={<Avatar user={contact} />}
                title={contact.name}
                detail={formatPhoneNumber(contact.phone)}
              />
            ))}
          </RowList>
        )}
      </InfiniteList>
    </Screen>
  );
}
