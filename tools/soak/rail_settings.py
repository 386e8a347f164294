"""Deposit settings for a run: a short hold, and a cap that its large deposits do not reach."""

HOLD_SECONDS = 2
RAIL_SETTINGS = {
    "PAYZER_DEPOSIT_HOLDS": f"moov:*:{HOLD_SECONDS}s",
    "PAYZER_NEW_ACCOUNT_DEPOSIT_CAPS": "*:100000000",
}
