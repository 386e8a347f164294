"""Authentication: OTPs, PINs, known devices and sessions."""
