-- Checks on incoming money. The caller holds the recipient's lock.

-- Returns one row: the sum of the user's card balances in minor units of the base currency.
CREATE FUNCTION core.select_total_balance(p_user_id uuid) RETURNS SETOF bigint LANGUAGE sql STABLE AS $$
    SELECT coalesce(sum(core.convert_to_base(balance_minor, currency)), 0)::bigint
    FROM cards WHERE user_id = p_user_id AND slot > 0
$$;

CREATE FUNCTION core.get_total_balance(p_user_id uuid) RETURNS bigint LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN (SELECT * FROM core.select_total_balance(p_user_id));
END $$;

-- Returns the base value that the user's balance cap still admits, or NULL without a cap. Returns no
-- row if the user is closed or frozen.
CREATE FUNCTION core.select_receiving_allowance(p_user_id uuid) RETURNS TABLE (user_id uuid, allowance_minor bigint)
LANGUAGE sql STABLE AS $$
    SELECT id, (SELECT balance_minor FROM core.tier_limits WHERE tier = u.tier)
        - (SELECT * FROM core.select_total_balance(u.id))
    FROM users u WHERE id = p_user_id AND closed_at IS NULL AND NOT incoming_frozen OFFSET 0
$$;

CREATE FUNCTION core.is_within_allowance(p_base_minor bigint, p_allowance_minor bigint) RETURNS boolean
LANGUAGE sql IMMUTABLE
RETURN p_allowance_minor IS NULL OR (p_base_minor <= p_allowance_minor) IS TRUE;

-- Returns whether the user is open, not frozen, and within the balance cap after p_base_minor more.
-- Funds that a rail has already delivered, and returns, are credited without this check.
CREATE FUNCTION core.can_receive(p_user_id uuid, p_base_minor bigint) RETURNS boolean
LANGUAGE plpgsql STABLE AS $$
BEGIN
    PERFORM FROM core.select_receiving_allowance(p_user_id) WHERE core.is_within_allowance(p_base_minor, allowance_minor);
    RETURN FOUND;
END $$;

-- Returns whether p_recipient_id accepts p_base_minor from p_payer_id, who chose it. A rejection is
-- free for the payer, so repeated ones could bisect the balance. Two rules bound what they disclose:
-- a rejected payer is rejected for any amount for 24 hours, and after three such payers the cap is
-- applied to the balance rounded up to a tenth of it. p_unposted_minor is the change of the balance
-- by accepted payments that are not posted yet.
CREATE FUNCTION core.accept_incoming_payment(
    p_recipient_id uuid, p_payer_id uuid, p_base_minor bigint, p_unposted_minor bigint
) RETURNS boolean LANGUAGE plpgsql AS $$
DECLARE
    exact_rejections_max CONSTANT integer := 3;
    rejected_payer_ids uuid[];
    step_minor bigint;
    rounding_minor bigint;
BEGIN
    SELECT array_agg(payer_id) INTO rejected_payer_ids FROM balance_cap_rejections
    WHERE recipient_id = p_recipient_id AND expires_at > now();
    IF p_payer_id = ANY (rejected_payer_ids) THEN
        RETURN false;
    ELSIF cardinality(rejected_payer_ids) >= exact_rejections_max THEN
        SELECT greatest(balance_minor / 10, 1) INTO step_minor
        FROM core.tier_limits WHERE tier = (SELECT tier FROM users WHERE id = p_recipient_id);
        rounding_minor := (step_minor - (core.get_total_balance(p_recipient_id) + p_unposted_minor) % step_minor) % step_minor;
        RETURN core.can_receive(p_recipient_id, p_unposted_minor + rounding_minor + p_base_minor);
    ELSIF core.can_receive(p_recipient_id, p_unposted_minor + p_base_minor) THEN
        RETURN true;
    END IF;
    -- A closed or frozen account rejects every amount, which discloses no balance.
    PERFORM FROM core.select_receiving_allowance(p_recipient_id);
    IF FOUND THEN
        DELETE FROM balance_cap_rejections WHERE recipient_id = p_recipient_id AND expires_at <= now();
        INSERT INTO balance_cap_rejections VALUES (p_recipient_id, p_payer_id, now() + interval '24 hours');
    END IF;
    RETURN false;
END $$;

-- Deletes a user's recorded rejections when their tier changes or their account closes.
CREATE FUNCTION core.clear_balance_cap_rejections() RETURNS trigger
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, public, pg_temp AS $$
BEGIN
    DELETE FROM balance_cap_rejections WHERE recipient_id = NEW.id;
    RETURN NULL;
END $$;

CREATE TRIGGER clear_balance_cap_rejections AFTER UPDATE OF tier, closed_at ON users
FOR EACH ROW EXECUTE FUNCTION core.clear_balance_cap_rejections();
