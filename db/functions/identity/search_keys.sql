-- How names and numbers become search keys. Keys are stored, so a change here needs a revision that
-- lists the affected users in stale_search_keys.

CREATE FUNCTION core.generate_character_range(p_first integer, p_last integer) RETURNS text LANGUAGE sql IMMUTABLE
RETURN (SELECT string_agg(chr(code), '' ORDER BY code) FROM generate_series(p_first, p_last) code);

-- Text without case or accents. ICU knows every script's case, whatever the database's locale;
-- lowercasing and then uppercasing equates ß with SS, and ς with σ.
CREATE FUNCTION core.fold_text(p_text text) RETURNS text LANGUAGE sql IMMUTABLE
RETURN replace(replace(replace(translate(
    normalize(regexp_replace(
        upper(lower(normalize(p_text, NFKD) COLLATE "und-x-icu")) COLLATE "C",
        '[\u0300-\u036f\u0483-\u0489\u1ab0-\u1aff\u1dc0-\u1dff\u20d0-\u20ff\ufe20-\ufe2f' -- accents
        '\u0591-\u05bd\u05bf-\u05c7\u0730-\u074a' -- Hebrew and Syriac points
        '\u0610-\u061a\u0640\u064b-\u065f\u0670\u06d6-\u06ed' -- Arabic vowels, hamza and stretching
        '\u093c\u09bc\u0a3c\u0abc\u0b3c\u0cbc\u0e48-\u0e4b\u0ec8-\u0ecb' -- nuktas; Thai and Lao tones
        '\u00ad\u200b-\u200f\u2060\ufe00-\ufe0f\ufeff]', -- invisible
        '', 'g'
    ), NFC),
    -- Letters whose stroke or hook Unicode does not decompose, variants of Arabic ones, and
    -- hiragana, which is to katakana much as lower case is to upper.
    'ØŁĐÐĦŦƁƊƘƳƉƐƆŊƏ' || U&'\06cc\0649\06a9\0629' || core.generate_character_range(x'3041'::int, x'3096'::int),
    'OLDDHTBDKYDEONE' || U&'\064a\064a\0643\0647' || core.generate_character_range(x'30a1'::int, x'30f6'::int)
), 'Æ', 'AE'), 'Œ', 'OE'), 'Þ', 'TH');

-- The folded words of a name or a search. An apostrophe is replaced by p_apostrophe.
CREATE FUNCTION core.split_words(p_text text, p_apostrophe text DEFAULT '') RETURNS text[]
LANGUAGE sql IMMUTABLE
RETURN array_remove(regexp_split_to_array(
    regexp_replace(core.fold_text(p_text), '[''`\u2018\u2019\u02bb\u02bc]', p_apostrophe, 'g'),
    '[-\s.,;:/()"\u2010-\u2015\u201c\u201d\u00b7\u05be\u30fb]+'
), '');

-- "O'Brien" is found by "obrien" and by "brien", and a name with no spaces from any character on.
CREATE FUNCTION core.build_name_keys(p_name text) RETURNS text[] LANGUAGE plpgsql IMMUTABLE AS $$
DECLARE
    words text[] := core.split_words(p_name) || core.split_words(p_name, ' ')
        || core.split_words(core.join_unspaced_words(p_name));
BEGIN
    RETURN ARRAY(
        SELECT DISTINCT left(substr(word, start_index), 32)
        FROM unnest(words) word, generate_series(
            1, CASE WHEN word ~ ('[' || core.get_unspaced_script_ranges() || ']') THEN least(length(word), 16) ELSE 1 END
        ) start_index
        LIMIT 32
    );
END $$;

-- A number's keys start with a character at which words are split, so no word can reach them.
CREATE FUNCTION core.build_number_prefix_key(p_digits text) RETURNS text LANGUAGE sql IMMUTABLE
RETURN '(' || p_digits;

CREATE FUNCTION core.build_number_suffix_key(p_digits text) RETURNS text LANGUAGE sql IMMUTABLE
RETURN ')' || reverse(p_digits);

-- Replaces the search keys of p_user.
CREATE FUNCTION core.rebuild_search_keys(p_user users) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    keys text[] := core.build_name_keys(p_user.name);
    digits text := ltrim(p_user.phone, '+');
BEGIN
    DELETE FROM search_keys WHERE user_id = p_user.id;
    INSERT INTO search_keys (user_id, listed, key, words)
    SELECT p_user.id, p_user.discoverable, unnest(keys), ' ' || array_to_string(keys, ' ')
    UNION ALL
    SELECT p_user.id, false, unnest(ARRAY[core.build_number_prefix_key(digits), core.build_number_suffix_key(digits)]), ''
    WHERE digits IS NOT NULL;
END $$;

WITH stale AS (DELETE FROM stale_search_keys RETURNING user_id)
SELECT count(core.rebuild_search_keys(u)) FROM stale JOIN users u ON u.id = stale.user_id;

CREATE FUNCTION core.sync_search_keys() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    PERFORM core.rebuild_search_keys(NEW);
    RETURN NULL;
END $$;

-- The API changes a profile with a plain UPDATE, and its role cannot reach this schema.
ALTER FUNCTION core.sync_search_keys SECURITY DEFINER SET search_path = pg_catalog, public, pg_temp
SET plan_cache_mode = force_generic_plan SET enable_seqscan = off SET jit = off;

CREATE TRIGGER sync_search_keys AFTER INSERT OR UPDATE OF name, phone, discoverable ON users
FOR EACH ROW EXECUTE FUNCTION core.sync_search_keys();
