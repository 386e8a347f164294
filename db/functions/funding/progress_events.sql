-- Events for changes in a funding's progress that leave its status as it is.

-- Enqueues a live event with p_funding and p_members, and an SMS if the user takes receipts.
CREATE FUNCTION core.enqueue_progress_event(p_funding fundings, p_type text, p_members jsonb DEFAULT '{}')
RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    PERFORM api.enqueue_event(
        id, p_type, ((core.serialize_funding(p_funding) - 'instructions' - 'payment_method') || p_members)::json, sms_receipts
    ) FROM users WHERE id = p_funding.user_id AND closed_at IS NULL;
END $$;

-- Reports each unsubmitted withdrawal that a new debt defers, or that its repayment resumes.
CREATE FUNCTION core.enqueue_deferral_events() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    PERFORM core.enqueue_progress_event(funding, CASE WHEN NEW.in_debt THEN 'withdrawal.deferred' ELSE 'withdrawal.resumed' END)
    FROM fundings funding
    WHERE user_id = NEW.id AND is_open AND direction = 'withdrawal' AND started_at IS NULL
        AND core.get_deferral_reason(funding) IS NOT DISTINCT FROM CASE WHEN NEW.in_debt THEN 'debt' END;
    RETURN NULL;
END $$;

CREATE TRIGGER enqueue_deferral_events AFTER UPDATE OF in_debt ON users
FOR EACH ROW WHEN (NEW.in_debt <> OLD.in_debt) EXECUTE FUNCTION core.enqueue_deferral_events();

-- Reports a payment that leaves part of an invoice due.
CREATE FUNCTION core.enqueue_partial_payment_event() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    PERFORM core.enqueue_progress_event(NEW, 'deposit.partly_paid', jsonb_build_object(
        'received_minor', NEW.instructions -> 'received_minor', 'due_minor', NEW.instructions -> 'due_minor'
    ));
    RETURN NULL;
END $$;

CREATE TRIGGER enqueue_partial_payment_event AFTER UPDATE OF instructions ON fundings FOR EACH ROW WHEN (
    NEW.status = 'pending' AND (NEW.instructions ->> 'due_minor')::bigint > 0
    AND (NEW.instructions ->> 'received_minor')::bigint > coalesce((OLD.instructions ->> 'received_minor')::bigint, 0)
) EXECUTE FUNCTION core.enqueue_partial_payment_event();
