-- Holds: money that its owner cannot spend yet. It is in the house account `holds`, with one row in
-- `holds` for each amount. A new reason adds a branch to core.release_hold and to the table's check.

CREATE TRIGGER forbid_hold_changes
BEFORE UPDATE OF id, user_id, funding_id, amount_minor, currency, reason OR DELETE OR TRUNCATE ON holds
EXECUTE FUNCTION core.raise_ledger_violation('a hold is reduced or released, never edited or deleted');

-- The JSON of a hold, for outbox events.
CREATE FUNCTION core.serialize_hold(p_hold holds) RETURNS json LANGUAGE sql STABLE
RETURN json_build_object(
    'id', (p_hold).id, 'reason', (p_hold).reason, 'funding_id', (p_hold).funding_id,
    'amount_minor', (p_hold).held_minor, 'currency', (p_hold).currency,
    'created_at', (p_hold).created_at, 'release_at', (p_hold).release_at,
    'reference', core.get_reference((p_hold).id, (p_hold).funding_id)
);

CREATE FUNCTION core.has_open_hold(p_user_id uuid) RETURNS boolean LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN EXISTS (SELECT FROM holds WHERE user_id = p_user_id AND held_minor > 0);
END $$;

-- Records a hold and returns the leg that the caller must post with it.
-- Locks: none; the caller holds the owner's.
CREATE FUNCTION core.create_hold(
    p_user_id uuid, p_reason text, p_amount_minor bigint, p_currency text, p_release_at timestamptz,
    p_funding_id uuid DEFAULT NULL
) RETURNS core.leg LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO holds (user_id, reason, amount_minor, held_minor, currency, release_at, funding_id)
    VALUES (p_user_id, p_reason, p_amount_minor, p_amount_minor, p_currency, p_release_at, p_funding_id);
    RETURN core.build_house_leg('holds', p_amount_minor, p_currency);
END $$;

-- Subtracts p_amount_minor from a hold and returns the leg that the caller must post with it.
-- Locks: none; the caller holds the owner's, and read p_hold under it.
CREATE FUNCTION core.reduce_hold(p_hold holds, p_amount_minor bigint) RETURNS core.leg
LANGUAGE plpgsql AS $$
BEGIN
    UPDATE holds SET
        held_minor = held_minor - p_amount_minor,
        ended_at = CASE WHEN held_minor = p_amount_minor THEN clock_timestamp() END
    WHERE id = p_hold.id;
    RETURN core.build_house_leg('holds', -p_amount_minor, p_hold.currency);
END $$;

-- Reads a hold under its owner's lock. Its id is NULL if there is none.
CREATE FUNCTION core.lock_hold(p_id uuid) RETURNS holds LANGUAGE plpgsql AS $$
DECLARE
    hold holds;
BEGIN
    PERFORM core.lock_users((SELECT user_id FROM holds WHERE id = p_id));
    SELECT * INTO hold FROM holds WHERE id = p_id;
    RETURN hold;
END $$;

-- Pays out what remains of a hold. Locks: none; the caller has called core.lock_hold.
CREATE FUNCTION core.release_hold(p_hold holds) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    debit_leg core.leg := core.reduce_hold(p_hold, p_hold.held_minor);
BEGIN
    CASE p_hold.reason WHEN 'deposit' THEN
        PERFORM core.credit_funding(f, p_hold.held_minor, ARRAY[debit_leg]) FROM fundings f WHERE id = p_hold.funding_id;
    END CASE;
    PERFORM api.enqueue_event(p_hold.user_id, 'hold.released', core.serialize_hold(p_hold), sms_receipts)
    FROM users WHERE id = p_hold.user_id;
END $$;

-- Releases a hold if its release_at has passed. Locks: its owner.
CREATE FUNCTION api.release_due_hold(p_id uuid) RETURNS void LANGUAGE plpgsql SET lock_timeout = '2s' AS $$
DECLARE
    hold holds := core.lock_hold(p_id);
BEGIN
    IF hold.held_minor > 0 AND hold.release_at <= now() THEN
        PERFORM core.release_hold(hold);
    END IF;
END $$;
