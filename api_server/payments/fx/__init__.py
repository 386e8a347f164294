"""Currency conversion: rates, pricing and quotes."""
