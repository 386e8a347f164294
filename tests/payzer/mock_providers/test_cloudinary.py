"""The Cloudinary mock, through the real SDK."""

import cloudinary.uploader
import pytest
from cloudinary.exceptions import AuthorizationRequired, BadRequest

from tests.support.pictures import create_test_image, encode_image


@pytest.fixture
def account(harness):
    names = ("cloud_name", "api_key", "api_secret")
    settings = {
        name: harness.stack.environment[f"PAYZER_CLOUDINARY_{name.upper()}"] for name in names
    }
    return settings | {"upload_prefix": f"{harness.stack.sandbox_url}/cloudinary", "timeout": 20}


@pytest.mark.parametrize("wrong", ["cloud_name", "api_key", "api_secret"])
def test_invalid_credentials_are_rejected(account, wrong):
    with pytest.raises(AuthorizationRequired):
        cloudinary.uploader.upload(encode_image(create_test_image()), **account | {wrong: "other"})
    with pytest.raises(AuthorizationRequired):
        cloudinary.uploader.destroy("any", **account | {wrong: "other"})


def test_stale_signature_is_rejected(account):
    with pytest.raises(BadRequest, match="Stale"):
        cloudinary.uploader.call_api("destroy", {"public_id": "any", "timestamp": 1}, **account)


def test_non_image_upload_is_rejected(account):
    with pytest.raises(BadRequest, match="Invalid image"):
        cloudinary.uploader.upload(b"text", **account)


def test_second_destroy_returns_not_found(account):
    public_id = cloudinary.uploader.upload(
        encode_image(create_test_image()), public_id="a&b/c", **account
    )["public_id"]
    results = [cloudinary.uploader.destroy(public_id, **account)["result"] for _ in range(2)]
    assert results == ["ok", "not found"]
