"""Mocks of the external providers, and the faucet. For the sandbox only.

Each package is one mock. Its blueprint is listed in `blueprints.py`, and the function that builds
the settings that point the services at it in `environments.py`.
"""
