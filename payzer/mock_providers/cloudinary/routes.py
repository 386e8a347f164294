import hashlib
import hmac
import io
import secrets
import time
from pathlib import Path
from typing import Any

from flask import Blueprint, Response, abort, request, send_file, url_for
from flask.typing import ResponseReturnValue
from marshmallow import Schema, fields, validate
from PIL import Image, UnidentifiedImageError

from api_server.web.routing import load_payload
from media_socket_server.pictures.settings import PictureSettings
from payzer.mock_providers.settings import SandboxSettings
from shared.context import get_settings

# The limit of Cloudinary's free plan.
MAX_FILE_BYTES = 10_485_760
SIGNATURE_SECONDS = 3600
_UNSIGNED_FIELDS = ("file", "api_key", "signature")
routes = Blueprint("cloudinary", __name__, url_prefix="/cloudinary")


class Fault(Schema):
    """A fault to inject into `action`. With no other field, it clears the fault."""

    action = fields.String(required=True, validate=validate.OneOf(["upload", "destroy"]))
    status = fields.Integer(validate=validate.Range(400, 599))
    # Do the work, and only then fail, with JSON that is not an error, as a proxy might.
    lose_reply = fields.Boolean()


_faults: dict[str, dict[str, Any]] = {"upload": {}, "destroy": {}}


@routes.post("/fault")
def set_fault() -> ResponseReturnValue:
    fault = load_payload(Fault(), request.get_json())
    _faults[fault.pop("action")] = fault
    return "", 204


@routes.post("/v1_1/<cloud_name>/image/<any(upload, destroy):action>")
def handle_action(cloud_name: str, action: str) -> ResponseReturnValue:
    request.max_content_length = 2 * MAX_FILE_BYTES
    if error_response := _check_credentials(cloud_name):
        return error_response
    if status := _faults[action].get("status"):
        return _build_error(status, "Sandbox fault")
    response = _upload_image() if action == "upload" else _destroy_image()
    return ({"message": "Sandbox fault"}, 503) if _faults[action].get("lose_reply") else response


@routes.get("/image/upload/v<int:version>/<path:public_id>.<extension>")
def serve_image(version: int, public_id: str, extension: str) -> Response:
    if not _get_image_path(public_id).exists():
        abort(404)
    with Image.open(_get_image_path(public_id)) as image:
        return send_file(_get_image_path(public_id), image.get_format_mimetype(), max_age=60)


def _check_credentials(cloud_name: str) -> ResponseReturnValue | None:
    settings, form = get_settings(PictureSettings), request.form
    if cloud_name != settings.cloudinary_cloud_name:
        return _build_error(401, "Invalid cloud_name")
    if form.get("api_key") != settings.cloudinary_api_key:
        return _build_error(401, "Invalid api_key")
    pairs = (
        f"{name}={value}" for name, value in form.items() if value and name not in _UNSIGNED_FIELDS
    )
    signed = "&".join(sorted(pair.replace("&", "%26") for pair in pairs))
    expected = hashlib.sha1((signed + settings.cloudinary_api_secret).encode())  # noqa: S324 - theirs
    if not hmac.compare_digest(form.get("signature", "").encode(), expected.hexdigest().encode()):
        return _build_error(401, "Invalid Signature")
    if form.get("timestamp", 0, type=int) < time.time() - SIGNATURE_SECONDS:
        return _build_error(400, "Stale request")
    return None


def _upload_image() -> ResponseReturnValue:
    if "file" not in request.files:
        return _build_error(400, "Missing required parameter - file")
    content = request.files["file"].read()
    if len(content) > MAX_FILE_BYTES:
        return _build_error(400, f"File size too large. Maximum is {MAX_FILE_BYTES}.")
    try:
        image = Image.open(io.BytesIO(content))
    except UnidentifiedImageError:
        return _build_error(400, "Invalid image file")
    public_id, version = request.form.get("public_id") or secrets.token_hex(10), int(time.time())
    extension = str(image.format).lower().replace("jpeg", "jpg")
    _get_image_path(public_id).parent.mkdir(parents=True, exist_ok=True)
    _get_image_path(public_id).write_bytes(content)
    url = url_for(
        ".serve_image", version=version, public_id=public_id, extension=extension, _external=True
    )
    return {
        "asset_id": secrets.token_hex(16),
        "public_id": public_id,
        "version": version,
        "width": image.width,
        "height": image.height,
        "format": extension,
        "bytes": len(content),
        "url": url,
        "secure_url": url,
    }


def _destroy_image() -> ResponseReturnValue:
    if not (public_id := request.form.get("public_id")):
        return _build_error(400, "Missing required parameter - public_id")
    try:
        _get_image_path(public_id).unlink()
    except FileNotFoundError:
        return {"result": "not found"}
    return {"result": "ok"}


def _get_image_path(public_id: str) -> Path:
    """The file name is a hash, since `public_id` may contain slashes and dots."""
    name = hashlib.sha256(public_id.encode()).hexdigest()
    return Path(get_settings(SandboxSettings).sandbox_dir, "cloudinary", name)


def _build_error(status: int, message: str) -> ResponseReturnValue:
    return {"error": {"message": message}}, status
