"""One module for each `payzer` command. Register it in `payzer.cli.main.COMMANDS`."""
