-- Deposits that the payer can reverse: the cap on new accounts, and disputed methods.

-- Returns what a user may still deposit from cards and by bank debit, in the base currency; NULL if no cap
-- applies. An account is new until its first such deposit that was not returned is p_days old, so
-- registering and waiting gains nothing. Recent deposits of other accounts count too, if they
-- used the same card or bank account, or if this account inherits their limits.
CREATE FUNCTION core.get_deposit_allowance(p_method payment_methods, p_cap_minor bigint, p_days integer)
RETURNS bigint LANGUAGE plpgsql STABLE AS $$
DECLARE
    since timestamptz := now() - p_days * interval '1 day';
BEGIN
    IF EXISTS (
        SELECT FROM fundings WHERE user_id = p_method.user_id AND direction = 'deposit'
            AND payment_method_id IS NOT NULL AND paid_minor > 0 AND returned_minor = 0 AND created_at < since
    ) THEN
        RETURN NULL;
    END IF;
    RETURN p_cap_minor - (
        SELECT coalesce(sum(base_minor), 0) FROM (
            SELECT id, direction, status, base_minor FROM fundings
            WHERE user_id = p_method.user_id AND direction = 'deposit' AND payment_method_id IS NOT NULL
                AND (created_at >= since OR is_open)
            UNION
            SELECT f.id, f.direction, f.status, f.base_minor
            FROM core.list_same_methods(p_method.id) same JOIN fundings f ON f.payment_method_id = same.id
            WHERE f.created_at >= since
            UNION
            SELECT f.id, f.direction, f.status, f.base_minor
            FROM core.list_inherited_accounts(p_method.user_id) link JOIN fundings f ON f.user_id = link.source_user_id
            WHERE f.payment_method_id IS NOT NULL AND f.created_at BETWEEN since AND link.linked_at
        ) counted WHERE direction = 'deposit' AND status <> 'failed'
    );
END $$;

-- The id of a method, and of every method, current or removed, with one of its fingerprints.
CREATE FUNCTION core.list_same_methods(p_method_id uuid) RETURNS TABLE (id uuid) LANGUAGE sql STABLE AS $$
    SELECT p_method_id
    UNION
    SELECT other.payment_method_id FROM payment_fingerprints own JOIN payment_fingerprints other USING (fingerprint)
    WHERE own.payment_method_id = p_method_id
$$;

-- Whether a deposit from this method, or from one with the same fingerprint, was disputed.
CREATE FUNCTION core.is_method_disputed(p_method_id uuid) RETURNS boolean LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN EXISTS (
        SELECT FROM core.list_same_methods(p_method_id) same JOIN fundings f ON f.payment_method_id = same.id
        WHERE f.disputed_at IS NOT NULL
    );
END $$;

-- Whether a deposit from the card or bank account with one of these fingerprints was disputed.
CREATE FUNCTION api.is_fingerprint_disputed(p_fingerprints text[]) RETURNS boolean
LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN EXISTS (
        SELECT FROM payment_fingerprints
        WHERE fingerprint = ANY (p_fingerprints) AND core.is_method_disputed(payment_method_id)
    );
END $$;

-- Disables a disputed card or bank account for every user who has it. A bank-rail method stays
-- usable, since no money can be drawn from it.
CREATE FUNCTION core.disable_disputed_methods(p_method_id uuid) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    UPDATE payment_methods SET status = 'unusable' WHERE id = ANY (ARRAY(
        SELECT id FROM payment_methods
        WHERE id = ANY (ARRAY(SELECT id FROM core.list_same_methods(p_method_id)))
            AND rail <> 'bank' AND status <> 'unusable' AND core.is_method_disputed(id)
        ORDER BY id FOR NO KEY UPDATE
    ));
END $$;

-- Overrides any update that would make a disputed method usable.
CREATE FUNCTION core.keep_disputed_method_disabled() RETURNS trigger LANGUAGE plpgsql SECURITY DEFINER
SET search_path = pg_catalog, public, pg_temp SET enable_seqscan = off SET jit = off AS $$
BEGIN
    IF core.is_method_disputed(NEW.id) THEN
        NEW.status := 'unusable';
    END IF;
    RETURN NEW;
END $$;

CREATE TRIGGER keep_disputed_method_disabled BEFORE UPDATE OF status ON payment_methods
FOR EACH ROW WHEN (NEW.status <> 'unusable' AND NEW.rail <> 'bank')
EXECUTE FUNCTION core.keep_disputed_method_disabled();

-- Copies a method's fingerprints to payment_fingerprints, and applies the history of that card or
-- bank account. Locks: on insert the caller holds the user's; a backfill leaves links to the job.
CREATE FUNCTION core.record_fingerprints() RETURNS trigger LANGUAGE plpgsql SECURITY DEFINER
SET search_path = pg_catalog, public, pg_temp SET enable_seqscan = off SET jit = off AS $$
BEGIN
    INSERT INTO payment_fingerprints (payment_method_id, user_id, added_at, kind, fingerprint)
    SELECT NEW.id, NEW.user_id, NEW.created_at, CASE NEW.kind WHEN 'card' THEN 'card' ELSE 'bank_account' END, fingerprint
    FROM unnest(ARRAY[NEW.provider_fingerprint, NEW.account_fingerprint]) fingerprint
    WHERE fingerprint IS NOT NULL ON CONFLICT DO NOTHING;
    IF core.is_method_disputed(NEW.id) THEN
        PERFORM core.disable_disputed_methods(NEW.id);
    END IF;
    IF TG_OP = 'INSERT' THEN
        PERFORM core.link_account(NEW.user_id, NEW.created_at);
    END IF;
    RETURN NULL;
END $$;

CREATE TRIGGER record_fingerprints
AFTER INSERT OR UPDATE OF provider_fingerprint, account_fingerprint ON payment_methods
FOR EACH ROW EXECUTE FUNCTION core.record_fingerprints();
