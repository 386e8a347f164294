"""The `payzer` command, and the sandbox that it runs."""
