-- Links between accounts that share a phone number, card or bank account. A user's links change
-- only under that user's lock.

-- One row for each identifier that user_id shares with source_user_id, and acquired at added_at.
-- Anyone can type any bank account, so it counts only if the source moved money with it and had it
-- first; otherwise a debtor could put a stranger under review. A number counts for later holders.
CREATE VIEW core.shared_identifiers AS
SELECT own.user_id, source.user_id AS source_user_id, 'phone' AS identifier_kind, own.started_at AS added_at
FROM phone_number_history own JOIN phone_number_history source USING (phone)
WHERE source.user_id <> own.user_id AND source.started_at < own.started_at
UNION ALL
SELECT own.user_id, source.user_id, own.kind, own.added_at
FROM payment_fingerprints own JOIN payment_fingerprints source USING (fingerprint)
WHERE source.user_id <> own.user_id AND (own.kind = 'card' OR source.added_at < own.added_at AND EXISTS (
    SELECT FROM fundings WHERE payment_method_id = source.payment_method_id AND paid_minor > 0
));

-- A write-off does not pay a debt.
CREATE VIEW core.debtors AS
SELECT user_id FROM debts WHERE outstanding_minor > 0 OR written_off_minor > 0;

CREATE VIEW core.missing_debt_links AS
SELECT s.user_id, s.source_user_id, s.identifier_kind
FROM core.shared_identifiers s JOIN users u ON u.id = s.user_id
WHERE u.closed_at IS NULL AND s.source_user_id IN (SELECT user_id FROM core.debtors) AND NOT EXISTS (
    SELECT FROM account_links l
    WHERE (l.user_id, l.source_user_id, l.identifier_kind, l.reason)
        = (s.user_id, s.source_user_id, s.identifier_kind, 'debt')
);

-- Whether a shared_payout link's user still exceeds a cap, in the windows of its creation, without the
-- linked users' withdrawals that have since failed. The user's own failed withdrawals still count, so
-- that cancelling one does not allow another probe of what the others withdrew.
CREATE FUNCTION core.is_shared_payout_over_cap(p_link account_links) RETURNS boolean LANGUAGE plpgsql STABLE AS $$
DECLARE
    account users := (SELECT users FROM users WHERE id = p_link.user_id);
BEGIN
    RETURN EXISTS (
        SELECT FROM core.tier_limits caps, LATERAL (VALUES
            (p_link.created_at - interval '24 hours', caps.day_minor), (p_link.created_at - interval '30 days', caps.month_minor)
        ) limit_window (started_at, cap_minor)
        WHERE caps.tier = account.tier AND limit_window.cap_minor < core.get_sent_amount_since(account, limit_window.started_at) + (
            SELECT coalesce(sum(f.base_minor), 0) FROM fundings f
            WHERE f.direction = 'withdrawal' AND f.created_at >= limit_window.started_at AND f.user_id = ANY (account.id || ARRAY(
                SELECT source_user_id FROM account_links WHERE user_id = account.id AND reason = 'shared_payout' AND cleared_at IS NULL
            )) AND CASE
                WHEN f.user_id = account.id THEN f.status IN ('failed', 'returned') AND f.updated_at >= p_link.created_at
                ELSE f.status NOT IN ('failed', 'returned') AND f.payment_method_id IN (
                    SELECT other.payment_method_id FROM payment_fingerprints own JOIN payment_fingerprints other USING (fingerprint)
                    WHERE own.user_id = account.id
                )
            END
        )
    );
END $$;

-- Open links whose cause has ended: the debt is repaid or its debtor purged, the withdrawals that
-- exceeded a cap have failed, or the longest limit window has passed.
CREATE VIEW core.expired_links AS
SELECT id, user_id FROM account_links l WHERE cleared_at IS NULL AND CASE reason
    WHEN 'debt' THEN NOT EXISTS (SELECT FROM core.debtors d WHERE d.user_id = l.source_user_id)
        OR NOT EXISTS (
            SELECT FROM core.shared_identifiers s
            WHERE (s.user_id, s.source_user_id) = (l.user_id, l.source_user_id)
        )
    WHEN 'shared_payout' THEN created_at < now() - interval '30 days' OR NOT core.is_shared_payout_over_cap(l)
    ELSE created_at < now() - interval '30 days'
END;

-- Updates the two flags that payments read, and notifies the user when a review starts or ends.
CREATE FUNCTION core.update_link_flags() RETURNS trigger LANGUAGE plpgsql AS $$
DECLARE
    link account_links := coalesce(NEW, OLD);
    account users;
    flags record;
BEGIN
    SELECT * INTO account FROM users WHERE id = link.user_id;
    SELECT coalesce(bool_or(reason = 'sending'), false) AS inherits_limits,
        coalesce(bool_or(reason <> 'sending'), false) AS has_link_review
    INTO flags FROM account_links WHERE user_id = link.user_id AND cleared_at IS NULL;
    UPDATE users SET inherits_limits = flags.inherits_limits, has_link_review = flags.has_link_review
    WHERE id = link.user_id;
    IF account.closed_at IS NULL AND account.has_link_review <> flags.has_link_review THEN
        PERFORM api.enqueue_event(
            link.user_id, CASE WHEN flags.has_link_review THEN 'account_review.started' ELSE 'account_review.ended' END,
            json_build_object('id', gen_random_uuid()), true
        );
    END IF;
    RETURN NULL;
END $$;

CREATE TRIGGER update_link_flags AFTER INSERT OR UPDATE OF cleared_at OR DELETE ON account_links
FOR EACH ROW EXECUTE FUNCTION core.update_link_flags();

-- Whether an account has sent or converted anything within the longest limit window.
CREATE FUNCTION core.has_recent_usage(p_user users) RETURNS boolean LANGUAGE sql STABLE
RETURN core.get_own_sent_amount(p_user, now() - interval '30 days') > 0
    OR core.get_own_converted_base_minor((p_user).id, now() - interval '30 days') > 0;

-- Brings a user's links up to date. Identifiers acquired at or after p_added_since also inherit
-- recent sending, except the bank account of an open account: typing a stranger's IBAN must not
-- reveal what they sent, so core.review_shared_payout covers that case.
-- Locks: none; the caller holds the user's.
CREATE FUNCTION core.link_account(p_user_id uuid, p_added_since timestamptz DEFAULT NULL) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO account_links (user_id, source_user_id, identifier_kind, reason)
    SELECT DISTINCT user_id, source_user_id, identifier_kind, 'debt'
    FROM core.missing_debt_links WHERE user_id = p_user_id;

    INSERT INTO account_links (user_id, source_user_id, identifier_kind, reason)
    SELECT DISTINCT s.user_id, s.source_user_id, s.identifier_kind, 'sending'
    FROM core.shared_identifiers s JOIN users source ON source.id = s.source_user_id
    WHERE s.user_id = p_user_id AND s.added_at >= p_added_since
        AND (s.identifier_kind <> 'bank_account' OR source.closed_at IS NOT NULL)
        AND core.has_recent_usage(source)
    ON CONFLICT (user_id, source_user_id, identifier_kind, reason)
    DO UPDATE SET created_at = excluded.created_at WHERE account_links.cleared_at IS NULL;

    DELETE FROM account_links WHERE id = ANY (ARRAY(SELECT id FROM core.expired_links WHERE user_id = p_user_id));
END $$;

-- Links a user to the previous holders of their new phone number.
-- Sequential scans are off because its plans are cached, possibly while the tables are small.
CREATE FUNCTION core.link_new_phone_number() RETURNS trigger LANGUAGE plpgsql
SET enable_seqscan = off SET jit = off AS $$
BEGIN
    -- An account that closed before phone_number_history existed is known only as a predecessor.
    INSERT INTO account_links (user_id, source_user_id, identifier_kind, reason)
    WITH RECURSIVE chain AS (
        SELECT predecessor_id AS id FROM users WHERE id = NEW.user_id
        UNION ALL
        SELECT u.predecessor_id FROM chain JOIN users u USING (id)
    )
    SELECT NEW.user_id, u.id, 'phone', 'sending' FROM chain JOIN users u USING (id)
    WHERE core.has_recent_usage(u) ON CONFLICT DO NOTHING;
    PERFORM core.link_account(NEW.user_id, NEW.started_at);
    RETURN NULL;
END $$;

CREATE TRIGGER link_new_phone_number AFTER INSERT ON phone_number_history
FOR EACH ROW EXECUTE FUNCTION core.link_new_phone_number();

-- Users whose links are out of date. A debt arises under the debtor's lock alone, so a job links
-- the other accounts.
CREATE FUNCTION api.list_accounts_to_link() RETURNS TABLE (user_id uuid) LANGUAGE sql STABLE AS $$
    SELECT user_id FROM core.missing_debt_links UNION SELECT user_id FROM core.expired_links
$$;

COMMENT ON FUNCTION api.list_accounts_to_link IS 'bulk';

-- Calls core.link_account. Locks: the user.
CREATE FUNCTION api.refresh_account_links(p_user_id uuid) RETURNS void
LANGUAGE plpgsql SET lock_timeout = '2s' AS $$
BEGIN
    PERFORM core.lock_users(p_user_id);
    PERFORM core.link_account(p_user_id);
END $$;

-- Puts the user of a new withdrawal under review if their sending, plus other users' withdrawals to
-- the same card or bank account, exceeds their limits. The withdrawal then waits in escrow.
-- Locks: the destination's fingerprints, so that concurrent withdrawals see each other; the caller
-- holds the user's.
CREATE FUNCTION core.review_shared_payout(p_method payment_methods) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    PERFORM pg_advisory_xact_lock(729937, hashtext(fingerprint))
    FROM payment_fingerprints WHERE payment_method_id = p_method.id ORDER BY fingerprint;
    WITH others AS (
        SELECT f.user_id, f.base_minor, f.created_at
        FROM core.list_same_methods(p_method.id) same JOIN fundings f ON f.payment_method_id = same.id
        WHERE f.direction = 'withdrawal' AND f.status NOT IN ('failed', 'returned')
            AND f.user_id <> p_method.user_id AND f.created_at >= now() - interval '30 days'
            -- Left out: what the user inherits already, and sharing that staff have accepted.
            AND NOT EXISTS (
                SELECT FROM account_links l
                WHERE (l.user_id, l.source_user_id) = (p_method.user_id, f.user_id) AND CASE
                    WHEN l.cleared_at IS NULL THEN l.reason = 'sending' AND f.created_at < l.created_at
                    ELSE l.identifier_kind <> 'phone'
                END
            )
    )
    INSERT INTO account_links (user_id, source_user_id, identifier_kind, reason)
    SELECT DISTINCT u.id, others.user_id, CASE p_method.kind WHEN 'card' THEN 'card' ELSE 'bank_account' END, 'shared_payout'
    FROM others, users u JOIN core.tier_limits caps USING (tier)
    WHERE u.id = p_method.user_id AND (
        core.get_sent_amount_since(u, now() - interval '30 days') + (SELECT sum(base_minor) FROM others) > month_minor
        OR core.get_sent_amount_since(u, now() - interval '24 hours')
            + (SELECT sum(base_minor) FROM others WHERE created_at >= now() - interval '24 hours') > day_minor
    ) ON CONFLICT DO NOTHING;
END $$;

CREATE TYPE api.account_review AS (is_under_review boolean, inherits_limits boolean, requested_at timestamptz);

-- Summarizes a user's open links, without identifying the other account or the reason.
CREATE FUNCTION api.get_account_review(p_user_id uuid) RETURNS api.account_review LANGUAGE sql STABLE AS $$
    SELECT has_link_review, inherits_limits, (
        SELECT min(review_requested_at) FROM account_links WHERE user_id = p_user_id AND cleared_at IS NULL
        HAVING bool_and(review_requested_at IS NOT NULL)
    ) FROM users WHERE id = p_user_id
$$;

-- Requests a staff review of the user's open links. Idempotent. Locks: the user. Errors: nothing_to_review.
CREATE FUNCTION api.request_account_review(p_user_id uuid) RETURNS api.account_review
LANGUAGE plpgsql SET lock_timeout = '2s' AS $$
BEGIN
    PERFORM core.lock_users(p_user_id);
    UPDATE account_links SET review_requested_at = coalesce(review_requested_at, now())
    WHERE user_id = p_user_id AND cleared_at IS NULL;
    IF NOT FOUND THEN
        PERFORM core.raise_error('nothing_to_review');
    END IF;
    RETURN api.get_account_review(p_user_id);
END $$;

-- Deletes what links a closed account to others, once its retention period has ended. Other users'
-- links to it change only under their own locks, so they appear in core.expired_links instead.
CREATE FUNCTION core.purge_account_links() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    DELETE FROM payment_fingerprints WHERE user_id = NEW.id;
    DELETE FROM account_links WHERE user_id = NEW.id;
    RETURN NULL;
END $$;

CREATE TRIGGER purge_account_links AFTER UPDATE OF purged_at ON users
FOR EACH ROW WHEN (NEW.purged_at IS NOT NULL) EXECUTE FUNCTION core.purge_account_links();
