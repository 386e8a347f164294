"""Mocks Open Exchange Rates, exchange-api and the ECB's daily file."""
