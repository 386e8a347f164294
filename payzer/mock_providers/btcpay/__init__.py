"""A mock of BTCPay Server's Greenfield API, which also simulates the payers of invoices."""
