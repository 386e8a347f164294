"""A mock of the parts of Moov's API that Payzer uses."""
