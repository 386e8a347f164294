"""Tamper evidence: a signed hash chain over the ledger. See docs/tamper-evidence.md."""
