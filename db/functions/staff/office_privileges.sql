-- The functions of schema `api` that the back office and the `payzer` command may call: those that
-- only read, and the listed ones. None of these reports a provider's payment or acts as a customer.

GRANT USAGE ON SCHEMA api TO payzer_office;

DO $$
DECLARE
    writing_functions text[] := ARRAY[
        'api.check_clock', 'api.is_clock_confirmed', -- the clock monitor, `payzer clock`
        'api.cancel_pin_reset', -- rejecting a PIN reset
        'api.open_bank_batch' -- `payzer bank batch`
    ];
    -- In a sandbox `payzer bank import` needs no approval. In a live database the worker imports.
    sandbox_functions text[] := ARRAY[
        'api.save_bank_statement', 'api.record_bank_lines', 'api.revise_bank_lines',
        'api.merge_bank_account', 'api.lock_bank_suspense', 'api.book_bank_lines'
    ];
    signature regprocedure;
BEGIN
    IF (SELECT mode FROM platform) = 'sandbox' THEN
        writing_functions := writing_functions || sandbox_functions;
    END IF;
    FOR signature IN
        SELECT oid FROM pg_proc WHERE pronamespace = 'api'::regnamespace
            AND (provolatile <> 'v' OR 'api.' || proname = ANY (writing_functions))
    LOOP
        EXECUTE format('GRANT EXECUTE ON FUNCTION %s TO payzer_office', signature);
    END LOOP;
END $$;
