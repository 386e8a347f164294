-- The database's part of the hash chain. api_server/ledger/chain/ computes and signs the blocks.

CREATE TRIGGER append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON ledger_blocks
EXECUTE FUNCTION core.raise_ledger_violation('blocks are append-only');

CREATE TRIGGER append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON erased_notes
EXECUTE FUNCTION core.raise_ledger_violation('digests of erased notes are append-only');

-- Stores the digest by which the chain covers a note that is being erased. It must equal the one
-- that api_server/ledger/chain/content.py computes.
CREATE FUNCTION core.store_erased_note_digest() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO erased_notes (transaction_number, note_digest)
    SELECT OLD.number, sha256(coalesce(uuid_send(note_salt), '') || uuid_send(OLD.id) || convert_to(OLD.note, 'UTF8'))
    FROM users WHERE id = (
        SELECT user_id FROM core.select_entries(OLD.id) WHERE line = core.get_note_author_line(OLD.type)
    );
    RETURN NULL;
END $$;

CREATE TRIGGER store_erased_note_digest AFTER UPDATE OF note ON transactions
FOR EACH ROW WHEN (OLD.note IS NOT NULL AND NEW.note IS NULL)
EXECUTE FUNCTION core.store_erased_note_digest();

CREATE VIEW core.audit_erased_notes AS
SELECT format('the note of transaction %s was erased, but its author is not closed', t.id) AS violation
FROM erased_notes erased JOIN transactions t ON t.number = erased.transaction_number
LEFT JOIN ledger_entries e ON e.transaction_number = t.number AND e.line = core.get_note_author_line(t.type)
LEFT JOIN users author ON author.number = e.user_number
WHERE author.closed_at IS NULL;
COMMENT ON VIEW core.audit_erased_notes IS 'only a closed account''s notes are erased';
