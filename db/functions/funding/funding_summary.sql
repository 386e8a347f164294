-- A funding as its owner sees it. `position` is the pagination key.
CREATE TYPE api.funding_summary AS (
    position bigint, id uuid, rail text, status text, reason text, card_id uuid, amount_minor bigint,
    currency text, settled_minor bigint, reference text, payment_method jsonb, instructions jsonb,
    can_cancel boolean, created_at timestamptz, updated_at timestamptz, expires_at timestamptz,
    hold_seconds integer, held_minor bigint, release_at timestamptz, returned_minor bigint,
    deferral_reason text
);

-- Why a funding may not be submitted to its rail now: 'paused', 'method_disputed', 'frozen', 'review'
-- or 'debt'. NULL if it may.
CREATE FUNCTION core.get_deferral_reason(funding fundings) RETURNS text LANGUAGE plpgsql STABLE AS $$
BEGIN
    IF funding.direction = 'deposit' THEN
        RETURN CASE
            WHEN core.is_method_disputed(funding.payment_method_id) THEN 'method_disputed'
            WHEN core.is_kill_switch_set('rail:' || funding.rail) THEN 'paused'
        END;
    END IF;
    RETURN (SELECT CASE
        WHEN outgoing_frozen THEN 'frozen'
        WHEN in_debt THEN 'debt'
        WHEN has_link_review THEN 'review'
        WHEN core.is_kill_switch_set('rail:' || funding.rail) OR core.is_kill_switch_set('payments')
            OR core.get_payout_error(api.get_payout_country(funding.rail, funding.route, funding.currency)) IS NOT NULL
            THEN 'paused'
    END FROM users WHERE id = funding.user_id);
END $$;

-- Combines a funding with its open holds.
CREATE FUNCTION core.summarize_funding(funding fundings) RETURNS api.funding_summary LANGUAGE plpgsql STABLE AS $$
DECLARE
    summary api.funding_summary;
BEGIN
    SELECT funding.number, funding.id, funding.rail, funding.status, funding.reason, funding.card_id, funding.amount_minor,
        funding.currency, funding.paid_minor - funding.returned_minor, funding.reference, funding.payment_method,
        CASE WHEN funding.is_open THEN funding.instructions END, funding.is_open AND funding.started_at IS NULL,
        funding.created_at, funding.updated_at, funding.expires_at, funding.hold_seconds,
        coalesce(sum(held_minor), 0), max(release_at)
    INTO summary FROM holds WHERE funding_id = funding.id AND held_minor > 0;
    -- A reversal that is undone, as by a won dispute, adds to both totals. Only a bank transfer or an
    -- invoice can really be paid above its amount.
    summary.returned_minor := greatest(CASE
        WHEN funding.direction = 'deposit' AND funding.rail <> 'moov' THEN funding.paid_minor
        ELSE least(funding.paid_minor, funding.amount_minor)
    END - summary.settled_minor, 0);
    -- The customer pays a bank or crypto deposit, so it is never submitted.
    IF summary.can_cancel AND (funding.direction = 'withdrawal' OR funding.rail = 'moov') THEN
        summary.deferral_reason := core.get_deferral_reason(funding);
    END IF;
    RETURN summary;
END $$;

-- The JSON of a funding, for idempotent responses and outbox events.
CREATE FUNCTION core.serialize_funding(funding fundings) RETURNS jsonb LANGUAGE sql STABLE
RETURN to_jsonb(core.summarize_funding(funding)) - 'position';
