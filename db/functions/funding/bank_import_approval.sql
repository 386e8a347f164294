-- A statement credits customers, so in a live database two people approve each file.

-- Whether the caller is staff in a live database. Only the worker, with the API's role, records lines there.
CREATE FUNCTION core.is_import_approval_required() RETURNS boolean LANGUAGE sql STABLE
RETURN session_user <> current_user AND pg_has_role(session_user, 'payzer_office', 'MEMBER')
    AND (SELECT mode FROM platform WHERE only_row) = 'live';

-- Raises insufficient_privilege for staff in a live database.
CREATE FUNCTION core.require_statement_importer() RETURNS void LANGUAGE plpgsql STABLE AS $$
BEGIN
    IF core.is_import_approval_required() THEN
        RAISE insufficient_privilege USING MESSAGE = 'staff import statements through an approved proposal';
    END IF;
END $$;

-- Describes an import_statement proposal. The totals are computed from the stored lines, for
-- approvers to compare with the bank's portal.
CREATE FUNCTION core.describe_import_statement(p_payload jsonb) RETURNS core.proposal_description
LANGUAGE plpgsql STABLE AS $$
DECLARE
    pending bank_imports;
    totals record;
BEGIN
    SELECT * INTO pending FROM bank_imports
    WHERE id = substring(p_payload ->> 'import_id' FROM '^[0-9]{1,18}$')::bigint
        AND approved_at IS NULL AND completed_at IS NULL;
    IF NOT FOUND THEN
        RETURN core.build_invalid_description('No statement file with that import_id is waiting for approval.');
    END IF;
    SELECT count(DISTINCT currency) = 1 AS is_one_currency, min(currency) AS currency, sum(credits_minor)::bigint AS credits_minor,
        string_agg(format(
            '%s account ending %s, %s to %s, %s lines, credits %s, debits %s, closing balance %s',
            currency, right(account, 4), opened_on, closed_on, line_count,
            round(credits_minor / 10::numeric ^ exponent, exponent), round(debits_minor / 10::numeric ^ exponent, exponent),
            round(closing_minor / 10::numeric ^ exponent, exponent)
        ), '; ' ORDER BY currency, account) AS summary
    INTO totals FROM (
        SELECT s.account, s.currency, min(s.opened_on) AS opened_on, max(s.closed_on) AS closed_on,
            (array_agg(s.closing_minor ORDER BY s.closed_on DESC, s.position DESC))[1] AS closing_minor,
            sum(l.line_count) AS line_count, sum(l.credits_minor) AS credits_minor, sum(l.debits_minor) AS debits_minor
        FROM ROWS FROM (json_to_recordset(pending.statements) AS (
            account text, currency text, opened_on date, closed_on date, closing_minor bigint, lines json
        )) WITH ORDINALITY s (account, currency, opened_on, closed_on, closing_minor, lines, position)
        CROSS JOIN LATERAL (
            SELECT count(*) AS line_count, coalesce(sum(greatest((line ->> 0)::bigint, 0)), 0) AS credits_minor,
                coalesce(sum(greatest(-(line ->> 0)::bigint, 0)), 0) AS debits_minor
            FROM json_array_elements(s.lines) line
        ) l
        GROUP BY s.account, s.currency
    ) accounts JOIN currencies ON code = currency;
    IF totals.summary IS NULL THEN
        RETURN core.build_invalid_description('The file has no statement in a known currency.');
    END IF;
    RETURN core.build_description(
        format('Import a statement file%s: %s', CASE WHEN pending.allows_new_account THEN ', accepting new accounts' END, totals.summary),
        p_amount_minor => CASE WHEN totals.is_one_currency THEN nullif(totals.credits_minor, 0) END,
        p_currency => CASE WHEN totals.is_one_currency AND totals.credits_minor > 0 THEN totals.currency END
    );
END $$;

-- Marks the proposal's file as approved, for the worker to import. Locks: its bank_imports row.
CREATE FUNCTION core.apply_import_statement(p_proposal proposals) RETURNS api.result LANGUAGE plpgsql AS $$
BEGIN
    UPDATE bank_imports SET approved_at = now()
    WHERE id = (p_proposal.payload ->> 'import_id')::bigint AND approved_at IS NULL AND completed_at IS NULL;
    RETURN CASE WHEN FOUND THEN core.build_result(NULL) ELSE core.build_staff_error('That file is no longer waiting for approval.') END;
END $$;

CALL core.register_proposal_kind('import_statement', p_proposer_roles => '{finance,admin}', p_approver_roles => '{finance,admin}');

-- Stores the result of an approved import, and erases its statements.
CREATE FUNCTION api.complete_bank_import(p_id bigint, p_result text) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    PERFORM core.require_statement_importer();
    UPDATE bank_imports SET completed_at = now(), result = p_result, statements = NULL
    WHERE id = p_id AND approved_at IS NOT NULL AND completed_at IS NULL;
END $$;

-- Erases the files whose proposal was rejected or has expired.
CREATE FUNCTION api.discard_unapproved_bank_imports() RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    UPDATE bank_imports i SET completed_at = now(), result = 'Not approved.', statements = NULL
    WHERE completed_at IS NULL AND approved_at IS NULL AND created_at < now() - interval '1 hour' AND NOT EXISTS (
        SELECT FROM proposals WHERE kind = 'import_statement' AND status = 'pending' AND expires_at > now()
            AND payload ->> 'import_id' = i.id::text
    );
END $$;
