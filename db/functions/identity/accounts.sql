-- Closing an account, and exporting its ledger.

-- Closes an empty account: copies what must be retained, and erases the other personal data. The
-- user's row stays as an id with no details, beside its cards, transactions and entries. Other
-- features erase theirs by triggers on `closed_at`.
-- Locks: none; the caller holds the user's, which also excludes every writer of their requests.
-- Errors: funding_unfinished.
CREATE FUNCTION core.close_user(p_user_id uuid, p_number_digest bytea) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
    account users;
BEGIN
    SELECT * INTO account FROM users WHERE id = p_user_id;
    PERFORM core.retain_payout_details(p_user_id);
    UPDATE cards SET closed_at = now(), slot = NULL, is_primary = false
    WHERE user_id = p_user_id AND slot IS NOT NULL;
    UPDATE cards SET name = 'Closed card' WHERE user_id = p_user_id;
    UPDATE users SET
        closed_at = now(), phone = NULL, country = NULL, name = NULL, time_zone = DEFAULT,
        picture_id = NULL, picture_url = NULL, sms_receipts = false, discoverable = false,
        closed_number_digest = CASE
            WHEN core.get_sent_amount_since(account, now() - interval '30 days') > 0 THEN p_number_digest
        END
    WHERE id = p_user_id;

    -- In id order, in case the other party is closing too.
    UPDATE requests r SET status = CASE
        WHEN core.get_request_status(r) = 'expired' THEN 'expired'
        WHEN payer_id = p_user_id THEN 'declined' ELSE 'cancelled'
    END
    WHERE id = ANY (ARRAY(
        SELECT id FROM requests WHERE status = 'pending' AND id = ANY (ARRAY(
            SELECT id FROM requests WHERE requester_id = p_user_id AND status = 'pending'
            UNION ALL
            SELECT id FROM requests WHERE payer_id = p_user_id AND status = 'pending'
        )) ORDER BY id FOR NO KEY UPDATE
    ));
    PERFORM core.erase_personal_data(p_user_id, account.phone);
END $$;

-- Closes the caller's account, after returning the transfers that make up its balance, if it may
-- (see core.list_returnable_payments).
-- Locks: the user and the senders of those transfers.
-- Errors: session_ended, account_frozen, account_not_empty, payments_stopped, account_busy.
CREATE FUNCTION api.close_account(
    p_user_id uuid, p_session_id uuid, p_number_digest bytea, p_return_payments boolean DEFAULT false
) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    locked_ids uuid[] := p_user_id || ARRAY(
        SELECT DISTINCT sender_id FROM core.list_returnable_payments(p_user_id, p_return_payments)
    );
    payments core.returnable_payment[];
BEGIN
    PERFORM core.lock_users(VARIADIC locked_ids);
    IF NOT core.is_session_valid(p_user_id, p_session_id) THEN
        PERFORM core.raise_error('session_ended');
    END IF;
    -- Closing frees the number, which could then be registered again to evade the freeze.
    IF (SELECT outgoing_frozen OR incoming_frozen FROM users WHERE id = p_user_id) THEN
        PERFORM core.raise_error('account_frozen');
    END IF;
    IF core.has_funds(p_user_id) THEN
        payments := ARRAY(SELECT p FROM core.list_returnable_payments(p_user_id, p_return_payments) p);
        IF NOT core.is_whole_balance(p_user_id, payments) THEN
            PERFORM core.raise_error('account_not_empty', json_build_object(
                'can_return_payments', core.is_whole_balance(
                    p_user_id, ARRAY(SELECT p FROM core.list_returnable_payments(p_user_id, true) p)
                )
            ));
        ELSIF core.is_kill_switch_set('payments') THEN
            PERFORM core.raise_error('payments_stopped');
        ELSIF EXISTS (SELECT FROM unnest(payments) WHERE sender_id <> ALL (locked_ids)) THEN
            -- A new sender paid before the locks were taken. Locking it out of order could deadlock.
            PERFORM core.raise_error('account_busy');
        END IF;
        PERFORM core.return_payments(payments);
    END IF;
    PERFORM core.close_user(p_user_id, p_number_digest);
END $$;

-- Up to p_limit of a user's entries after sequence p_after, oldest first, each as JSON.
CREATE FUNCTION api.export_activity(p_user_id uuid, p_after bigint, p_limit integer)
RETURNS SETOF text LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN QUERY SELECT item FROM core.select_activity(p_user_id, p_after, p_after + p_limit) ORDER BY sequence;
END $$;

CREATE VIEW core.audit_accounts AS
SELECT format('closed user %s keeps personal data or an open card', id) AS fault
FROM users u WHERE closed_at IS NOT NULL AND (
    num_nonnulls(phone, country, name, picture_id, picture_url) > 0
    OR EXISTS (SELECT FROM cards WHERE user_id = u.id AND closed_at IS NULL)
);
COMMENT ON VIEW core.audit_accounts IS 'a closed account has no open card, and no name, number or picture';
