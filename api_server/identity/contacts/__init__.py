"""Other users: lookup, search, profile visibility and blocking."""
