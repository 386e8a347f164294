-- Keyword search over a user's contacts and discoverable users. No table lists contacts, so a
-- search reads the ledger's counterparty index and search_keys.

-- Matches a key from `low` up to `high` whose name's words are like every pattern.
CREATE TYPE core.search AS (low text COLLATE "C", high text COLLATE "C", patterns text[]);

CREATE FUNCTION core.build_prefix_search(p_prefix text, p_patterns text[] DEFAULT '{}') RETURNS core.search
LANGUAGE sql IMMUTABLE
RETURN ROW(p_prefix, p_prefix || U&'\+10FFFF', p_patterns)::core.search;

-- The number of keys in the range of p_search, up to p_max.
CREATE FUNCTION core.count_keys(p_search core.search, p_max integer) RETURNS bigint
LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN (SELECT count(*) FROM (
        SELECT FROM search_keys WHERE key >= p_search.low AND key < p_search.high ORDER BY key LIMIT p_max
    ) limited_keys);
END $$;

-- Each word of p_text must be a prefix of a word of the name. The rarest one sets the index range,
-- and the others become filters.
CREATE FUNCTION core.build_name_search(p_text text) RETURNS core.search LANGUAGE plpgsql STABLE AS $$
DECLARE
    words text[] := ARRAY(SELECT DISTINCT left(unnest(core.split_words(p_text)), 32));
    rarest text := words[1];
BEGIN
    IF cardinality(words) > 1 THEN
        SELECT word INTO rarest
        FROM (SELECT word FROM unnest(words) word ORDER BY length(word) DESC LIMIT 3) longest
        ORDER BY core.count_keys(core.build_prefix_search(word), 5000), length(word) DESC LIMIT 1;
    END IF;
    RETURN core.build_prefix_search(rarest, ARRAY(
        SELECT '% ' || regexp_replace(word, '[%_\\]', '\\\&', 'g') || '%'
        FROM unnest(array_remove(words, rarest)) word
    ));
END $$;

-- The first p_limit of p_ids, which all match p_search, whose match p_viewer_id can see. A match on hidden
-- letters or digits would let repeated searches reconstruct a shortened name or a masked number.
CREATE FUNCTION core.filter_visible_matches(p_viewer_id uuid, p_search core.search, p_ids uuid[], p_limit integer)
RETURNS uuid[] LANGUAGE plpgsql STABLE AS $$
DECLARE
    is_number_search boolean := left(p_search.low, 1) IN (core.build_number_prefix_key(''), core.build_number_suffix_key(''));
    candidate_id uuid;
    candidate users;
    visibility record;
    short_name_words text;
    visible_ids uuid[] := '{}';
BEGIN
    FOREACH candidate_id IN ARRAY p_ids LOOP
        EXIT WHEN cardinality(visible_ids) = p_limit;
        SELECT * INTO candidate FROM users WHERE id = candidate_id;
        visibility := core.get_visibility(p_viewer_id, candidate);
        IF is_number_search THEN
            CONTINUE WHEN NOT visibility.is_phone_visible;
        ELSIF NOT visibility.is_name_visible THEN
            short_name_words := ' ' || array_to_string(core.build_name_keys(core.shorten_name(candidate.name)), ' ');
            CONTINUE WHEN NOT (strpos(short_name_words, ' ' || p_search.low) > 0 AND short_name_words LIKE ALL (p_search.patterns));
        END IF;
        visible_ids := visible_ids || candidate_id;
    END LOOP;
    RETURN visible_ids;
END $$;

-- The first p_limit of p_ids who match p_search in what p_viewer_id can see of them.
CREATE FUNCTION core.filter_matches(p_viewer_id uuid, p_search core.search, p_ids uuid[], p_limit integer)
RETURNS uuid[] LANGUAGE plpgsql STABLE AS $$
DECLARE
    matched_ids uuid[] := ARRAY(
        SELECT user_id FROM search_keys
        WHERE user_id = ANY (p_ids) AND key >= p_search.low AND key < p_search.high AND words LIKE ALL (p_search.patterns)
        ORDER BY user_id, key
    );
BEGIN
    RETURN core.filter_visible_matches(
        p_viewer_id, p_search, ARRAY(SELECT id FROM unnest(p_ids) id WHERE id = ANY (matched_ids)), p_limit
    );
END $$;

-- Appends, in order, the ids that p_result_ids lacks.
CREATE FUNCTION core.append_distinct(p_result_ids uuid[], p_new_ids uuid[]) RETURNS uuid[]
LANGUAGE plpgsql IMMUTABLE AS $$
BEGIN
    RETURN ARRAY(
        SELECT id FROM unnest(p_result_ids || p_new_ids) WITH ORDINALITY element (id, ordinal)
        GROUP BY id ORDER BY min(ordinal)
    );
END $$;

-- The numbers of up to p_limit of a user's contacts after p_after_number, in order, skipping their
-- other entries.
CREATE FUNCTION core.list_contacts_after(p_user_number integer, p_after_number integer, p_limit integer)
RETURNS integer[] LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN ARRAY(
        WITH RECURSIVE contact (number) AS (
            SELECT p_after_number
            UNION ALL
            SELECT (SELECT * FROM core.select_next_counterparty(p_user_number, contact.number + 1))
            FROM contact WHERE number IS NOT NULL
        )
        SELECT number FROM contact WHERE number IS NOT NULL OFFSET 1 LIMIT p_limit
    );
END $$;

-- Adds matching contacts from a history of any length, until p_result_ids has p_limit. Either the user's
-- contacts or everyone who matches may be very many, so it scans both in alternating batches
-- and stops when either ends. The cost is proportional to the shorter list.
CREATE FUNCTION core.add_older_contacts(p_result_ids uuid[], p_user_id uuid, p_search core.search, p_limit integer)
RETURNS uuid[] LANGUAGE plpgsql STABLE AS $$
DECLARE
    contact_batch_size CONSTANT integer := 200;
    match_batch_size CONSTANT integer := 1000;
    is_contact_scan_only boolean;
    user_number integer := core.get_user_number(p_user_id);
    contact_numbers integer[];
    last_contact_number integer := 0;
    last_match_id uuid := '00000000-0000-0000-0000-000000000000';
    last_key text COLLATE "C" := p_search.low;
    ids uuid[];
BEGIN
    WHILE cardinality(p_result_ids) < p_limit LOOP
        contact_numbers := core.list_contacts_after(user_number, last_contact_number, contact_batch_size);
        ids := ARRAY(SELECT (SELECT id FROM users WHERE number = contact_number) FROM unnest(contact_numbers) contact_number);
        p_result_ids := core.append_distinct(p_result_ids, core.filter_matches(p_user_id, p_search, ids, p_limit));
        last_contact_number := contact_numbers[contact_batch_size];
        EXIT WHEN last_contact_number IS NULL OR cardinality(p_result_ids) >= p_limit;
        IF is_contact_scan_only IS NULL THEN
            -- If the first batch spans 1/16 of the remaining user numbers, few batches are likely to
            -- follow. Finishing that scan is then cheaper than scanning a long list of matches.
            is_contact_scan_only := last_contact_number - contact_numbers[1]
                    > ((SELECT max(number) FROM users) - contact_numbers[1]) / 16
                AND core.count_keys(p_search, 2 * match_batch_size) = 2 * match_batch_size;
        END IF;
        CONTINUE WHEN is_contact_scan_only;

        SELECT array_agg(user_id), max(key) INTO ids, last_key FROM (
            SELECT user_id, key FROM search_keys
            WHERE (key, user_id) > (last_key, last_match_id) AND key < p_search.high
                AND words LIKE ALL (p_search.patterns)
            ORDER BY key, user_id LIMIT match_batch_size
        ) batch;
        p_result_ids := core.append_distinct(p_result_ids, core.filter_visible_matches(p_user_id, p_search, ARRAY(
            SELECT DISTINCT id FROM unnest(ids) id, core.select_contact(p_user_id, id)
        ), p_limit));
        last_match_id := ids[match_batch_size];
        EXIT WHEN last_match_id IS NULL;
    END LOOP;
    RETURN p_result_ids;
END $$;

-- The best p_limit matches: recent contacts, then other contacts, then discoverable users by name.
-- Part of a number (any of p_prefixes, or p_suffix) finds only contacts whose number is visible.
-- p_phone is the search read as a whole number, if it is one.
CREATE FUNCTION api.search_users(
    p_user_id uuid, p_text text, p_limit integer,
    p_prefixes text[], p_suffix text, p_phone text
) RETURNS SETOF api.visible_profile LANGUAGE plpgsql STABLE AS $$
DECLARE
    name_search core.search := core.build_name_search(p_text);
    recent_ids uuid[] := ARRAY(SELECT id FROM core.list_recent_counterparties(p_user_id) ORDER BY sequence DESC);
    has_older_entries boolean := last_sequence > core.get_recent_entry_limit() FROM users WHERE id = p_user_id;
    result_ids uuid[] := ARRAY(
        SELECT id FROM users
        WHERE phone = p_phone AND id <> p_user_id AND (discoverable OR core.is_contact(p_user_id, id))
    );
    search_range core.search;
    result_id uuid;
BEGIN
    FOREACH search_range IN ARRAY ARRAY[name_search, core.build_prefix_search(core.build_number_suffix_key(p_suffix))]
        || ARRAY(SELECT core.build_prefix_search(core.build_number_prefix_key(digits)) FROM unnest(p_prefixes) digits)
    LOOP
        CONTINUE WHEN search_range.low IS NULL;
        result_ids := core.append_distinct(result_ids, core.filter_matches(p_user_id, search_range, recent_ids, p_limit));
        IF has_older_entries THEN
            result_ids := core.add_older_contacts(result_ids, p_user_id, search_range, p_limit);
        END IF;
    END LOOP;

    IF cardinality(result_ids) < p_limit THEN
        FOR result_id IN
            SELECT user_id FROM search_keys
            WHERE listed AND key >= name_search.low AND key < name_search.high
                AND words LIKE ALL (name_search.patterns)
            ORDER BY key, user_id
        LOOP
            CONTINUE WHEN result_id = ANY (result_ids || p_user_id);
            result_ids := result_ids || result_id;
            EXIT WHEN cardinality(result_ids) = p_limit;
        END LOOP;
    END IF;
    FOREACH result_id IN ARRAY result_ids[:p_limit] LOOP
        RETURN NEXT core.get_visible_profile(p_user_id, result_id);
    END LOOP;
END $$;
