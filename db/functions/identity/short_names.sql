-- Shortens a name enough to hide it, while it can still confirm a recipient.

-- Kana, Han and Hangul, in which a full name needs no spaces. For use inside a regex's brackets.
CREATE FUNCTION core.get_unspaced_script_ranges() RETURNS text LANGUAGE sql IMMUTABLE
RETURN '\u3041-\u30ff\u3400-\u9fff\uac00-\ud7a3\U00020000-\U0003ffff';

-- Removes the optional spaces between characters of those scripts.
CREATE FUNCTION core.join_unspaced_words(p_name text) RETURNS text LANGUAGE sql IMMUTABLE
RETURN regexp_replace(
    p_name, '(?<=[' || core.get_unspaced_script_ranges() || '])\s+(?=[' || core.get_unspaced_script_ranges() || '])', '', 'g'
);

-- Each letter or digit of p_word, with the combining marks and punctuation that follow it.
CREATE FUNCTION core.split_graphemes(p_word text) RETURNS text[] LANGUAGE sql IMMUTABLE
RETURN regexp_split_to_array(p_word COLLATE "und-x-icu", '(?=[[:alnum:]])');

-- Replaces the second half of p_word, rounded up, with asterisks.
CREATE FUNCTION core.mask_word(p_word text) RETURNS text LANGUAGE plpgsql IMMUTABLE AS $$
DECLARE
    graphemes text[] := core.split_graphemes(p_word);
    visible_count integer := cardinality(graphemes) / 2;
BEGIN
    RETURN array_to_string(graphemes[:visible_count], '') || repeat('*', cardinality(graphemes) - visible_count);
END $$;

-- Whether p_word is an initial, a title, a suffix or a prefix too common to identify anyone.
CREATE FUNCTION core.is_name_affix(p_word text) RETURNS boolean LANGUAGE sql IMMUTABLE
RETURN length(p_word) = 1 AND ascii(p_word) < x'3041'::integer OR right(p_word, 1) = '.'
    OR lower(p_word) = ANY (
        '{md,mohd,muhd,mst,sk,abd,abu,abdul,mr,mrs,ms,miss,dr,prof,sri,shri,smt,jr,sr,ii,iii,'
        'عبد,أبو,ابو,মোঃ,মো:,মোছাঃ,श्री}'::text[]
    );

-- "Ada Example" gives "Ada E.", and "Md. Rahim Karim" gives "Md. Rahim K.". A name with one
-- identifying word is masked instead: "Md. Ka***", "Ch**", "山田**".
CREATE FUNCTION core.shorten_name(p_name text) RETURNS text LANGUAGE plpgsql IMMUTABLE STRICT AS $$
DECLARE
    is_ascii boolean := octet_length(p_name) = length(p_name);
    words text[] := string_to_array(CASE WHEN is_ascii THEN p_name ELSE core.join_unspaced_words(p_name) END, ' ');
    first_index integer := 1;
    last_index integer := cardinality(words);
BEGIN
    WHILE last_index > 1 AND core.is_name_affix(words[last_index]) LOOP
        last_index := last_index - 1;
    END LOOP;
    WHILE first_index < last_index AND core.is_name_affix(words[first_index]) LOOP
        first_index := first_index + 1;
    END LOOP;
    IF first_index = last_index OR NOT is_ascii AND words[first_index] ~ ('^[' || core.get_unspaced_script_ranges() || ']{3}') THEN
        RETURN array_to_string(words[:first_index - 1] || core.mask_word(words[first_index]), ' ');
    END IF;
    RETURN array_to_string(words[:first_index], ' ') || ' ' || CASE
        WHEN is_ascii THEN left(words[last_index], 1) ELSE (core.split_graphemes(words[last_index]))[1]
    END || '.';
END $$;
