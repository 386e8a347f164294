"""The `payzer` command."""
