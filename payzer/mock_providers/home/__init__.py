"""The sandbox's own page: demo users, the faucet and the SMS inbox."""
