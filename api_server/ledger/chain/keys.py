"""Ed25519 keys and signatures. The database holds neither the signing key nor the trusted keys."""

import hmac

from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey

from api_server.ledger.chain.settings import ChainSettings
from shared.context import get_settings


def derive_signing_key(secret: str) -> Ed25519PrivateKey:
    seed = hmac.digest(secret.encode(), b"payzer ledger signing key", "sha256")
    return Ed25519PrivateKey.from_private_bytes(seed)


def get_signing_key() -> Ed25519PrivateKey | None:
    secret = get_settings(ChainSettings).ledger_signing_key
    return derive_signing_key(secret) if secret else None


def get_public_key(signing_key: Ed25519PrivateKey) -> bytes:
    return signing_key.public_key().public_bytes_raw()


def get_trusted_keys() -> frozenset[bytes]:
    keys = {bytes.fromhex(key) for key in get_settings(ChainSettings).ledger_public_keys}
    if signing_key := get_signing_key():
        keys.add(get_public_key(signing_key))
    return frozenset(keys)


def is_signature_valid(public_key: bytes, signature: bytes, message: bytes) -> bool:
    try:
        Ed25519PublicKey.from_public_bytes(public_key).verify(signature, message)
    except InvalidSignature:
        return False
    return True
