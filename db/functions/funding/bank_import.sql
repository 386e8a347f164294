-- Recording and booking bank statement lines.

-- Stores a statement. Returns whether it has lines and was not stored before.
CREATE FUNCTION api.save_bank_statement(p_header json, p_lines text, p_digest bytea) RETURNS boolean
LANGUAGE plpgsql AS $$
DECLARE
    header bank_exports := json_populate_record(NULL::bank_exports, p_header);
BEGIN
    PERFORM core.require_statement_importer();
    INSERT INTO bank_statements (account, currency, opened_on, closed_on, opening_minor, closing_minor)
    VALUES (header.account, header.currency, header.opened_on, header.closed_on, header.opening_minor, header.closing_minor)
    ON CONFLICT DO NOTHING;
    INSERT INTO bank_exports (
        account, currency, opened_on, closed_on, opening_minor, closing_minor, first_day, last_day,
        min_balance_minor, max_balance_minor, first_booked_on, last_booked_on, format, identifier, digest, lines
    )
    SELECT header.account, header.currency, header.opened_on, header.closed_on, header.opening_minor,
        header.closing_minor, header.first_day, header.last_day, header.min_balance_minor, header.max_balance_minor,
        header.first_booked_on, header.last_booked_on, header.format, header.identifier, p_digest, p_lines
    WHERE header.first_day IS NOT NULL ON CONFLICT DO NOTHING;
    RETURN FOUND;
END $$;

-- Moves everything stored under p_alias, another spelling of an account, to p_account.
CREATE FUNCTION api.merge_bank_account(p_currency text, p_alias text, p_account text) RETURNS void
LANGUAGE sql AS $$
    SELECT core.require_statement_importer();
    UPDATE bank_lines SET account = p_account WHERE account = p_alias AND currency = p_currency;
    UPDATE bank_exports SET account = p_account WHERE account = p_alias AND currency = p_currency;
    WITH removed AS (DELETE FROM bank_statements WHERE account = p_alias AND currency = p_currency RETURNING *)
    INSERT INTO bank_statements (account, currency, opened_on, closed_on, opening_minor, closing_minor)
    SELECT p_account, currency, opened_on, closed_on, opening_minor, closing_minor FROM removed
    ORDER BY number ON CONFLICT DO NOTHING;
$$;

-- Takes the booking advisory lock, then locks the open suspense lines of an account's statement lines in a range of days.
CREATE FUNCTION api.lock_bank_suspense(p_account text, p_first_day date, p_last_day date) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
    PERFORM pg_advisory_xact_lock(7299370401);
    PERFORM FROM suspense s JOIN bank_lines l ON l.suspense_id = s.id
    WHERE s.open_minor <> 0 AND l.account = p_account
        AND (l.booked_on BETWEEN p_first_day AND p_last_day OR l.value_on BETWEEN p_first_day AND p_last_day)
    ORDER BY s.id FOR UPDATE OF s;
END $$;

-- Records lines that the importer has found to be new, to be booked in the given order.
CREATE FUNCTION api.record_bank_lines(p_account text, p_currency text, p_lines json) RETURNS bigint[]
LANGUAGE sql AS $$
    SELECT core.require_statement_importer();
    WITH recorded AS (
        INSERT INTO bank_lines (
            account, currency, amount_minor, charge_minor, booked_on, value_on, quoted, bank_id,
            description, is_possible_duplicate
        )
        SELECT p_account, p_currency, amount_minor, charge_minor, booked_on, value_on, quoted, bank_id,
            description, is_possible_duplicate
        FROM json_populate_recordset(NULL::bank_lines, p_lines) RETURNING id
    )
    SELECT array_agg(id) FROM recorded;
$$;

-- Reverses the posting that put a statement line in suspense, and closes the suspense line.
-- Locks: none; the caller holds the suspense line's.
CREATE FUNCTION core.reverse_bank_suspense(p_suspense suspense, p_resolution text) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
    PERFORM core.post_transaction('internal', ARRAY[
        core.build_house_leg('suspense', -p_suspense.open_minor, p_suspense.currency),
        core.build_house_leg('clearing_bank', p_suspense.open_minor, p_suspense.currency)
    ]);
    PERFORM core.reduce_suspense(p_suspense, p_suspense.open_minor, p_resolution);
END $$;

-- Takes lines out of suspense on the evidence of another statement. Confirmed lines are booked
-- again; superseded ones are duplicates. Locks: their suspense lines.
CREATE FUNCTION api.revise_bank_lines(p_confirmed_ids bigint[], p_superseded_ids bigint[]) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
    suspense_line record;
BEGIN
    PERFORM core.require_statement_importer();
    FOR suspense_line IN
        SELECT s AS item, l.id, l.id = ANY (p_confirmed_ids) AS is_confirmed
        FROM bank_lines l JOIN suspense s ON s.id = l.suspense_id
        WHERE l.id = ANY (p_confirmed_ids || p_superseded_ids) AND s.open_minor <> 0 FOR UPDATE OF s
    LOOP
        UPDATE bank_lines SET
            outcome = CASE WHEN NOT suspense_line.is_confirmed THEN 'duplicate' END,
            description = CASE WHEN suspense_line.is_confirmed THEN (suspense_line.item).description END,
            suspense_id = NULL, is_possible_duplicate = false
        WHERE id = suspense_line.id;
        PERFORM core.reverse_bank_suspense(suspense_line.item, CASE WHEN suspense_line.is_confirmed THEN 'confirmed' ELSE 'superseded' END);
    END LOOP;
    -- Lines that an interrupted import recorded and did not book.
    UPDATE bank_lines SET is_possible_duplicate = false WHERE id = ANY (p_confirmed_ids) AND outcome IS NULL;
    UPDATE bank_lines SET outcome = 'duplicate', is_possible_duplicate = false, description = NULL
    WHERE id = ANY (p_superseded_ids) AND outcome IS NULL;
END $$;

-- Closes the review of a possible duplicate without booking it.
-- Locks: the suspense line. Error codes: not_found, invalid_request.
CREATE FUNCTION office.dismiss_duplicate_line(p_suspense_id bigint) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
    suspense_line suspense;
BEGIN
    SELECT * INTO suspense_line FROM suspense WHERE id = p_suspense_id AND open_minor <> 0 FOR UPDATE;
    IF NOT FOUND THEN
        PERFORM core.raise_error('not_found', json_build_object('detail', 'No open suspense line has that id.'));
    ELSIF suspense_line.cause <> 'possible_duplicate' THEN
        PERFORM core.raise_error('invalid_request', json_build_object('detail', 'That suspense line is not a possible duplicate.'));
    END IF;
    UPDATE bank_lines SET outcome = 'duplicate' WHERE suspense_id = p_suspense_id;
    PERFORM core.reverse_bank_suspense(suspense_line, 'duplicate');
END $$;

-- The lines in suspense that may match once p_lines are booked: a return can be imported before
-- the payment that it reverses.
CREATE FUNCTION core.find_dependent_lines(p_lines bank_lines[]) RETURNS bank_lines[]
LANGUAGE plpgsql STABLE AS $$
DECLARE
    first_day date := (SELECT min(booked_on) FROM unnest(p_lines));
    quoted_references text[] := ARRAY(SELECT unnest(quoted) FROM unnest(p_lines));
BEGIN
    RETURN ARRAY(
        SELECT line FROM suspense s CROSS JOIN LATERAL (
            SELECT line FROM bank_lines line WHERE suspense_id = s.id LIMIT 1
        ) parked
        WHERE s.open_minor <> 0 AND s.cause = 'no_fit' AND s.booked_on >= first_day
            AND (line).quoted && quoted_references
        ORDER BY (line).booked_on, (line).id
    );
END $$;

-- Books up to p_limit pending lines in id order, and returns their count. An unmatched line goes to
-- suspense. Locks: the booking advisory lock, then the referenced users (lock_timeout 250 ms).
CREATE FUNCTION api.book_bank_lines(p_limit integer) RETURNS integer LANGUAGE plpgsql AS $$
DECLARE
    lines bank_lines[];
    dependent_lines bank_lines[];
    line bank_lines;
    line_ids bigint[];
    line_index integer := 0;
    outcomes text[];
    matched_lines bank_lines[] := '{}';
    line_outcome text;
    suspense_line suspense;
    suspense_ids bigint[] := '{}';
    drafts core.draft[] := '{}';
BEGIN
    PERFORM pg_advisory_xact_lock(7299370401);
    PERFORM set_config('lock_timeout', '250ms', true);
    lines := ARRAY(SELECT l FROM bank_lines l WHERE outcome IS NULL ORDER BY id LIMIT p_limit);
    dependent_lines := core.find_dependent_lines(lines);
    PERFORM core.lock_referenced_users(ARRAY(SELECT unnest(quoted) FROM unnest(lines || dependent_lines)));
    outcomes := core.match_lines(lines);
    FOREACH line IN ARRAY lines LOOP
        suspense_line := NULL;
        line_index := line_index + 1;
        line_outcome := outcomes[line_index];
        IF line_outcome IN ('no_reference', 'no_fit', 'ambiguous', 'possible_duplicate') THEN
            INSERT INTO suspense (rail, currency, amount_minor, open_minor, booked_on, cause, description)
            VALUES ('bank', line.currency, line.amount_minor, line.amount_minor, line.booked_on, line_outcome, line.description)
            RETURNING * INTO suspense_line;
            drafts := drafts || core.build_draft('internal', ARRAY[
                core.build_house_leg('suspense', line.amount_minor, line.currency),
                core.build_house_leg('clearing_bank', -line.amount_minor, line.currency)
            ], NULL);
            outcomes[line_index] := 'suspense';
        ELSE
            matched_lines := matched_lines || line;
        END IF;
        suspense_ids := suspense_ids || suspense_line.id;
    END LOOP;
    line_ids := ARRAY(SELECT id FROM unnest(lines));
    UPDATE bank_lines SET
        outcome = outcomes[array_position(line_ids, id)], suspense_id = suspense_ids[array_position(line_ids, id)],
        description = NULL
    WHERE id = ANY (line_ids);
    PERFORM core.post_drafts(drafts);

    FOREACH line IN ARRAY core.find_dependent_lines(matched_lines) LOOP
        SELECT * INTO suspense_line FROM suspense WHERE id = line.suspense_id AND open_minor <> 0 FOR UPDATE;
        CONTINUE WHEN NOT FOUND;
        line_outcome := core.match_line(line.quoted, line.amount_minor, line.currency, line.charge_minor);
        CONTINUE WHEN line_outcome IN ('no_fit', 'ambiguous');
        PERFORM core.reverse_bank_suspense(suspense_line, 'matched');
        UPDATE bank_lines SET outcome = line_outcome, suspense_id = NULL WHERE id = line.id;
    END LOOP;
    RETURN cardinality(lines);
END $$;
