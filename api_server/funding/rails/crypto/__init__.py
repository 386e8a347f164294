"""The crypto rail: deposits paid in coins to the operator's BTCPay Server."""
