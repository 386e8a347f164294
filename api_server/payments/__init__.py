"""Transfers, refunds, requests and currency conversion."""
