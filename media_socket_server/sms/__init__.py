"""Sends SMS through Twilio."""
