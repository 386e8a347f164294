"""Profile picture upload, replacement and deletion, against the mock Cloudinary."""

import io
from contextlib import contextmanager

import pytest
from PIL import ExifTags, Image

from payzer.client import Client
from shared.http import BODY_BYTES_MAX
from shared.pictures import PICTURE_BYTES_MAX
from tests.support.accounts import (
    close_account,
)
from tests.support.harness import get_outcome, run_concurrently, wait_until
from tests.support.pictures import (
    BLUE,
    RED,
    create_png_header,
    create_test_image,
    encode_image,
    is_near,
)

PATH = "/v1/users/me/picture"


def upload_picture(user, content=None, name="me.jpg"):
    content = encode_image(create_test_image()) if content is None else content
    return user.request("PUT", PATH, files={"file": (name, content, "image/jpeg")})


def download_picture(url):
    return Client(url).request("GET", "")


def get_picture_url(user):
    return user.request_json("GET", "/v1/users/me")["picture_url"]


def list_stored_paths(harness):
    return set((harness.stack.data_dir / "sandbox").glob("cloudinary/*"))


@contextmanager
def inject_cloudinary_fault(harness, action, **fault):
    harness.sandbox.request_json("POST", "/cloudinary/fault", {"action": action, **fault})
    try:
        yield
    finally:
        harness.sandbox.request_json("POST", "/cloudinary/fault", {"action": action})


def test_unauthenticated_upload_and_delete_change_nothing(harness, ben):
    url, initial_paths = upload_picture(ben).json()["picture_url"], list_stored_paths(harness)
    assert get_outcome(upload_picture(harness.create_client())) == "unauthenticated"
    assert get_outcome(harness.create_client().request("DELETE", PATH)) == "unauthenticated"
    assert list_stored_paths(harness) <= initial_paths
    assert download_picture(url).ok


@pytest.mark.parametrize(("listener", "expected"), [("internal", 401), ("public", 404)])
def test_media_server_rejects_upload_without_service_secret(harness, listener, expected):
    urls = {
        "internal": harness.stack.environment["PAYZER_MEDIA_URLS"],
        "public": harness.stack.media_url,
    }
    initial_paths, content = list_stored_paths(harness), encode_image(create_test_image())
    response = Client(urls[listener]).request("POST", "/internal/pictures/mine", data=content)
    assert response.status_code == expected
    assert list_stored_paths(harness) <= initial_paths


def test_upload_is_rotated_by_exif_and_stripped_of_metadata(ben):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation], exif[ExifTags.Base.Make] = 6, "secret phone"
    exif[ExifTags.IFD.GPSInfo] = {ExifTags.GPS.GPSLatitude: (51.0, 30.0, 0.0)}
    tags = {"exif": exif, "comment": "secret note", "xmp": b"<x>secret place</x>"}
    user = upload_picture(
        ben, encode_image(create_test_image((4032, 3024)), **tags) + b"secret video"
    ).json()
    assert user["picture_url"] == get_picture_url(ben)
    response = download_picture(user["picture_url"])
    image = Image.open(io.BytesIO(response.content))
    assert (response.headers["Content-Type"], image.size) == ("image/jpeg", (512, 512))
    assert is_near(image.getpixel((256, 20)), RED) and is_near(image.getpixel((256, 490)), BLUE)
    assert [segment for segment, _ in image.applist] == ["APP0"]
    assert b"secret" not in response.content


def test_image_type_is_detected_by_content(ben):
    assert (
        get_outcome(upload_picture(ben, encode_image(create_test_image(), "HEIF"), "notes.txt"))
        == 200
    )
    assert (
        get_outcome(upload_picture(ben, b"<svg><script/></svg>", "me.jpg"))
        == "picture_type_unsupported"
    )


def test_invalid_upload_returns_specific_error_and_keeps_old_picture(harness, ben):
    url = upload_picture(ben).json()["picture_url"]
    unsaved_rows = harness.run_sql("SELECT id FROM unsaved_pictures")
    error = upload_picture(ben, create_png_header(40_000, 40_000)).json()
    assert (error["code"], "40000 by 40000" in error["detail"]) == ("picture_too_large", True)
    assert get_outcome(upload_picture(ben, b"")) == "picture_type_unsupported"
    assert (
        get_outcome(upload_picture(ben, encode_image(create_test_image(), "PNG")[:-60]))
        == "picture_damaged"
    )
    assert get_outcome(ben.request("PUT", PATH, {"file": "/a/path"})) == "unsupported_media_type"
    assert get_outcome(ben.request("PUT", PATH, files={"photo": b"x"})) == "invalid_request"
    assert get_picture_url(ben) == url and download_picture(url).ok
    assert harness.run_sql("SELECT id FROM unsaved_pictures") == unsaved_rows


@pytest.mark.parametrize(("excess_bytes", "expected"), [(0, 200), (1, "body_too_large")])
def test_upload_size_limit_is_exact(ben, excess_bytes, expected):
    assert (
        get_outcome(
            upload_picture(
                ben, encode_image(create_test_image()).ljust(PICTURE_BYTES_MAX + excess_bytes)
            )
        )
        == expected
    )


def test_oversized_content_length_is_rejected_before_reading(ben):
    headers = {"Content-Type": "multipart/form-data; boundary=x", "Content-Length": str(10**10)}
    assert get_outcome(ben.request("PUT", PATH, headers=headers)) == "body_too_large"


def test_oversized_chunked_body_returns_body_too_large(ben):
    def generate_body():
        yield b'--x\r\nContent-Disposition: form-data; name="file"; filename="me"\r\n\r\n'
        yield encode_image(create_test_image()).ljust(PICTURE_BYTES_MAX + BODY_BYTES_MAX)
        yield b"\r\n--x--\r\n"

    headers = {"Content-Type": "multipart/form-data; boundary=x"}
    assert (
        get_outcome(ben.request("PUT", PATH, data=generate_body(), headers=headers))
        == "body_too_large"
    )


def test_closing_account_deletes_picture(ben):
    url = upload_picture(ben).json()["picture_url"]
    assert close_account(ben).ok
    wait_until(lambda: download_picture(url).status_code == 404)


def test_concurrent_uploads_leave_one_picture_that_delete_removes(harness, ben):
    urls = [
        response.json()["picture_url"]
        for response in run_concurrently([lambda: upload_picture(ben)] * 5)
    ]
    wait_until(lambda: [url for url in urls if download_picture(url).ok] == [get_picture_url(ben)])
    for _ in range(2):
        assert ben.request_json("DELETE", PATH)["picture_url"] is None
    wait_until(lambda: not any(download_picture(url).ok for url in urls))


def test_failed_upload_keeps_old_picture(harness, ben):
    url = upload_picture(ben).json()["picture_url"]
    with inject_cloudinary_fault(harness, "upload", status=500):
        assert get_outcome(upload_picture(ben)) == "pictures_unavailable"
    assert get_picture_url(ben) == url and download_picture(url).ok


def test_failed_deletion_is_retried_after_cloudinary_recovers(harness, ben):
    old_url = upload_picture(ben).json()["picture_url"]
    with inject_cloudinary_fault(harness, "destroy", status=503):
        new_url = upload_picture(ben).json()["picture_url"]
        retry_statement = (
            "UPDATE outbox SET due_at = now() WHERE channel = 'picture' AND last_error <> ''"
        )
        wait_until(lambda: harness.run_sql(f"{retry_statement} RETURNING id"))
        assert download_picture(old_url).ok
    wait_until(lambda: download_picture(old_url).status_code == 404)
    assert download_picture(new_url).ok


def test_job_deletes_only_unsaved_upload(harness, ben):
    saved_url, initial_paths = upload_picture(ben).json()["picture_url"], list_stored_paths(harness)
    with inject_cloudinary_fault(harness, "upload", lose_reply=True):
        assert get_outcome(upload_picture(ben)) == "pictures_unavailable"
    (orphan,) = list_stored_paths(harness) - initial_paths
    harness.run_sql("UPDATE unsaved_pictures SET created_at = now() - interval '16 minutes'")
    harness.run_job("discard_unsaved_pictures")
    wait_until(lambda: not orphan.exists())
    assert get_picture_url(ben) == saved_url and download_picture(saved_url).ok
