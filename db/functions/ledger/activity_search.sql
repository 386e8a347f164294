-- Searches a user's activity. Notes and amounts have no index, which every payment would have to write.

-- Returns a page of the entries that match p_query (an api.activity_query) and whose note contains p_text,
-- whose absolute amount in major units is in p_amounts, or whose reference is p_reference. It reads at most
-- p_scan_count entries, so a short or empty page may have a next position.
-- Error codes: as core.resolve_activity_query.
CREATE FUNCTION api.search_activity(
    p_query json, p_text text, p_amounts numeric[], p_reference text, p_scan_count integer
) RETURNS api.result LANGUAGE plpgsql STABLE AS $$
DECLARE
    query api.activity_query := json_populate_record(NULL::api.activity_query, p_query);
    folded_text text := nullif(core.fold_text(p_text), '');
    filter core.activity_filter := core.resolve_activity_query(query);
    scan_after bigint := greatest(filter.after, filter.max_sequence - p_scan_count);
    page_sequences bigint[];
BEGIN
    IF filter.error_code IS NOT NULL THEN
        RETURN core.build_error(filter.error_code);
    END IF;
    page_sequences := ARRAY(
        SELECT entry.sequence FROM (
            SELECT * FROM ledger_entries
            WHERE user_number = filter.user_number AND sequence > scan_after AND sequence <= filter.max_sequence
            ORDER BY sequence DESC OFFSET 0
        ) entry, LATERAL (SELECT * FROM transactions WHERE number = entry.transaction_number OFFSET 0) t
        WHERE (filter.card_number IS NULL OR entry.card_number = filter.card_number)
            AND (filter.counterparty_number IS NULL OR entry.counterparty_number = filter.counterparty_number)
            AND (query.type IS NULL OR entry.type = query.type)
            AND CASE
                WHEN cardinality(p_amounts) > 0 AND abs(entry.amount_minor) * (
                    SELECT ('1e-' || exponent)::numeric FROM currencies WHERE code = entry.currency
                ) = ANY (p_amounts) THEN true
                WHEN p_reference IS NOT NULL AND p_reference IN (
                    core.get_reference(coalesce(t.request_id, t.id), t.funding_id),
                    core.get_reference(t.id, NULL), core.get_reference(t.funding_id, NULL)
                ) THEN true
                WHEN t.note IS NULL THEN false
                -- Folding an ASCII note only uppercases it.
                WHEN octet_length(t.note) = length(t.note) THEN strpos(upper(t.note COLLATE "C"), folded_text) > 0
                ELSE strpos(core.fold_text(t.note), folded_text) > 0
            END
        ORDER BY entry.sequence DESC LIMIT query."limit" + 1
    );
    RETURN core.build_list_result(ARRAY(
        SELECT (SELECT item FROM core.select_activity(query.user_id, page_sequence - 1, page_sequence))
        FROM unnest(page_sequences[:query."limit"]) page_sequence
    ), (1 + coalesce(page_sequences[query."limit" + 1], nullif(scan_after, filter.after)))::text);
END $$;
