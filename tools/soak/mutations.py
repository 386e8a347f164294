"""Mutations of the run's own database, which verify that the checker detects violations."""

from typing import LiteralString

MUTATIONS: dict[str, LiteralString] = {
    # The ledger's triggers reject most of the resulting races, so this shows mainly as 500s.
    # The delay keeps both API instances' batches full and overlapping on a machine of any speed.
    "lock": """
        CREATE OR REPLACE FUNCTION core.lock_users(VARIADIC p_user_ids uuid[]) RETURNS void
        LANGUAGE plpgsql AS 'BEGIN PERFORM pg_sleep(0.01); END'
    """,
    # The constraint and the look-up each stop a second payment, so both must go.
    "idempotency": """
        ALTER TABLE idempotency_keys DROP CONSTRAINT a_key_is_used_once;
        DROP INDEX transactions_by_key;
        CREATE OR REPLACE FUNCTION core.get_idempotent_response(
            p_user_id uuid, p_session_id uuid, p_key text, p_fingerprint uuid
        ) RETURNS api.result LANGUAGE plpgsql STABLE AS 'BEGIN RETURN NULL; END'
    """,
    # Drops the twentieth outbox row that contains a transfer.
    "outbox": """
        CREATE SEQUENCE core.rows_announced;
        CREATE FUNCTION core.drop_row() RETURNS trigger LANGUAGE plpgsql AS $$
        BEGIN
            RETURN CASE WHEN nextval('core.rows_announced') <> 20 THEN NEW END;
        END $$;
        CREATE TRIGGER drop_row BEFORE INSERT ON outbox FOR EACH ROW
        WHEN (strpos(NEW.payload::text, '"transfer"') > 0) EXECUTE FUNCTION core.drop_row()
    """,
    # Applies to new connections, and shows at the next crash.
    "durability": "ALTER DATABASE payzer SET synchronous_commit = off",
}
