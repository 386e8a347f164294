"""Mocks Twilio's Messages API, and records the accepted messages."""
