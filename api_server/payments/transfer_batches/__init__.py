"""Transfer batches: many transfers from one payer, under one idempotency key and one PIN."""
