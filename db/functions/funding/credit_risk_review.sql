-- Staff decisions that accept a credit risk, each a proposal kind: releasing a hold early, writing
-- off a debt, and clearing an account link.

-- Payload: hold_id.
CREATE FUNCTION core.describe_release_hold(p_payload jsonb) RETURNS core.proposal_description
LANGUAGE plpgsql STABLE AS $$
DECLARE
    hold holds;
BEGIN
    SELECT * INTO hold FROM holds
    WHERE id = core.get_payload_uuid(p_payload, 'hold_id') AND reason = 'deposit' AND held_minor > 0;
    IF NOT FOUND THEN
        RETURN core.build_invalid_description('That is not an open hold on a deposit.');
    END IF;
    RETURN core.build_description('Release a deposit''s hold early', hold.user_id, hold.held_minor, hold.currency);
END $$;

-- Locks: the hold's owner.
CREATE FUNCTION core.apply_release_hold(p_proposal proposals) RETURNS api.result LANGUAGE plpgsql AS $$
DECLARE
    hold holds := core.lock_hold(core.get_payload_uuid(p_proposal.payload, 'hold_id'));
BEGIN
    IF core.is_proposal_outdated(p_proposal, core.describe_release_hold(p_proposal.payload)) THEN
        RETURN core.reject_outdated_proposal();
    END IF;
    UPDATE holds SET release_at = least(release_at, now()) WHERE id = hold.id RETURNING * INTO hold;
    PERFORM core.release_hold(hold);
    RETURN core.build_result(NULL);
END $$;

-- Writes off all that is outstanding. Payload: debt_id.
CREATE FUNCTION core.describe_write_off_debt(p_payload jsonb) RETURNS core.proposal_description
LANGUAGE plpgsql STABLE AS $$
DECLARE
    debt debts;
BEGIN
    SELECT * INTO debt FROM debts WHERE id = core.get_payload_uuid(p_payload, 'debt_id') AND outstanding_minor > 0;
    IF NOT FOUND THEN
        RETURN core.build_invalid_description('That is not an outstanding debt.');
    END IF;
    RETURN core.build_description('Write off a debt', debt.user_id, debt.outstanding_minor, debt.currency);
END $$;

-- Locks: the debtor.
CREATE FUNCTION core.apply_write_off_debt(p_proposal proposals) RETURNS api.result LANGUAGE plpgsql AS $$
DECLARE
    debt debts;
BEGIN
    PERFORM core.lock_users(p_proposal.user_id);
    IF core.is_proposal_outdated(p_proposal, core.describe_write_off_debt(p_proposal.payload)) THEN
        RETURN core.reject_outdated_proposal();
    END IF;
    UPDATE debts SET written_off_minor = written_off_minor + outstanding_minor, outstanding_minor = 0
    WHERE id = core.get_payload_uuid(p_proposal.payload, 'debt_id') RETURNING * INTO debt;
    PERFORM core.post_transaction('internal', ARRAY[
        core.build_house_leg('debts', p_proposal.amount_minor, debt.currency),
        core.build_house_leg('write_offs', -p_proposal.amount_minor, debt.currency)
    ], p_funding_id => debt.funding_id);
    RETURN core.build_result(NULL);
END $$;

-- Accepts that two accounts share one kind of identifier, whatever the link's reason. Sharing
-- another kind links them again. Payload: link_id.
CREATE FUNCTION core.describe_clear_account_link(p_payload jsonb) RETURNS core.proposal_description
LANGUAGE plpgsql STABLE AS $$
DECLARE
    link account_links;
BEGIN
    SELECT * INTO link FROM account_links
    WHERE id = core.get_payload_bigint(p_payload, 'link_id') AND cleared_at IS NULL;
    IF NOT FOUND THEN
        RETURN core.build_invalid_description('That is not an open account link.');
    END IF;
    RETURN core.build_description(format(
        'Clear the %s link to account %s, made because of %s',
        replace(link.identifier_kind, '_', ' '), link.source_user_id, replace(link.reason, '_', ' ')
    ), link.user_id);
END $$;

-- Locks: the linked user.
CREATE FUNCTION core.apply_clear_account_link(p_proposal proposals) RETURNS api.result LANGUAGE plpgsql AS $$
BEGIN
    PERFORM core.lock_users(p_proposal.user_id);
    IF core.is_proposal_outdated(p_proposal, core.describe_clear_account_link(p_proposal.payload)) THEN
        RETURN core.reject_outdated_proposal();
    END IF;
    -- A cleared row for each reason stops the same pair from being linked again later.
    INSERT INTO account_links (user_id, source_user_id, identifier_kind, reason, cleared_at)
    SELECT user_id, source_user_id, identifier_kind, unnest('{debt,shared_payout,sending}'::text[]), now()
    FROM account_links WHERE id = core.get_payload_bigint(p_proposal.payload, 'link_id')
    ON CONFLICT (user_id, source_user_id, identifier_kind, reason) DO UPDATE SET cleared_at = excluded.cleared_at;
    RETURN core.build_result(NULL);
END $$;

CALL core.register_proposal_kind('release_hold', '{finance,admin}', '{finance,admin}');
CALL core.register_proposal_kind('write_off_debt', '{finance,admin}', '{finance,admin}');
CALL core.register_proposal_kind('clear_account_link', '{support,finance,admin}', '{finance,admin}');

CREATE FUNCTION core.audit_write_off_approvals(p_after bigint) RETURNS SETOF text LANGUAGE sql STABLE AS $$
    SELECT format('debt %s has %s written off, more than two staff members approved', d.id, d.written_off_minor)
    FROM debts d LEFT JOIN (
        SELECT core.get_payload_uuid(payload, 'debt_id') AS debt_id, sum(amount_minor) AS approved_minor
        FROM proposals WHERE kind = 'write_off_debt' AND status = 'approved' GROUP BY 1
    ) approvals ON approvals.debt_id = d.id
    WHERE d.written_off_minor > coalesce(approved_minor, 0)
$$;
COMMENT ON FUNCTION core.audit_write_off_approvals IS 'each write-off was approved';
