import time
from dataclasses import dataclass

from flask import Blueprint, Response, abort, request
from flask.typing import ResponseReturnValue
from marshmallow import Schema, fields, validate

from api_server.funding.rails.moov.settings import MoovSettings
from api_server.web.fields import Amount
from api_server.web.routing import load_payload
from payzer.mock_providers.moov import accounts, hosted_form, transfers
from payzer.mock_providers.moov.common import (
    abort_with_error,
    account_options,
    get_account_options,
    send_event,
)
from payzer.mock_providers.rails.routes import simulate_outage
from payzer.mock_providers.rails.scheduler import schedule_step
from payzer.mock_providers.rails.store import begin_transaction
from shared.context import context_resource, get_settings
from shared.error_codes import ErrorCode
from shared.errors import ApiError

routes = Blueprint("moov", __name__, url_prefix="/moov")
_api = Blueprint("api", __name__)
_api.register_blueprint(accounts.routes)
_api.register_blueprint(transfers.routes)
routes.register_blueprint(_api)
routes.register_blueprint(hosted_form.routes)


@dataclass(slots=True)
class _RateLimitState:
    current_second: int = 0
    request_count: int = 0
    # The number of 429 responses since start-up.
    rate_limited_count: int = 0


@context_resource
def _get_rate_limit_state() -> _RateLimitState:
    return _RateLimitState()


def _enforce_rate_limit() -> None:
    state = _get_rate_limit_state()
    second, fraction = divmod(time.time(), 1)
    if int(second) != state.current_second:
        state.current_second, state.request_count = int(second), 0
    state.request_count += 1
    if state.request_count > get_account_options()["requests_per_second"]:
        state.rate_limited_count += 1
        abort(Response(status=429, headers={"X-Retry-In": f"{(1 - fraction) * 1000:.3f}ms"}))


@_api.before_request
def check_credentials() -> None:
    """The operator's keys allow every call. An app's token may add a card, if scoped to that."""
    if request.method == "OPTIONS":
        return
    simulate_outage("moov")
    settings, login = get_settings(MoovSettings), request.authorization
    keys = (settings.moov_public_key, settings.moov_private_key)
    if login and (login.username, login.password) == keys:
        _enforce_rate_limit()
        return
    token = accounts.tokens.get(login.token or "") if login else None
    required_scope = f"{request.path.removeprefix('/moov').removeprefix('/hosted')}.write"
    if not token or token["expires"] < time.time() or required_scope not in token["scope"].split():
        abort_with_error(401, "the credentials are wrong")


@_api.after_request
def add_cors_headers(response: Response) -> Response:
    if request.path.endswith("/cards"):
        response.access_control_allow_origin = "*"
        response.headers["Access-Control-Allow-Headers"] = (
            "Authorization, Content-Type, X-Moov-Version, X-Wait-For"
        )
    return response


class TransferChange(Schema):
    status = fields.String(validate=validate.OneOf(["completed", "failed", "reversed"]))
    dispute = fields.String(validate=validate.OneOf(list(transfers.DISPUTE_PHASES)))
    amount_minor = Amount()
    return_code = fields.String(validate=validate.Regexp(r"R\d\d$"))


class AccountOptions(Schema):
    is_pci_attested = fields.Boolean()
    requests_per_second = fields.Integer(validate=validate.Range(min=1))


@routes.post("/options")
def set_account_options() -> ResponseReturnValue:
    """Replace the options of the operator's account. An omitted one returns to its default."""
    account_options.put("operator", load_payload(AccountOptions(), request.get_json()))
    return "", 204


@routes.get("/statistics")
def get_statistics() -> dict[str, int]:
    return {"rate_limited_count": _get_rate_limit_state().rate_limited_count}


@routes.post("/expire-micro-deposits/<user_id>")
def expire_micro_deposits(user_id: str) -> ResponseReturnValue:
    """Expire a user's pending micro-deposits, as Moov does after 14 days."""
    for account in accounts.accounts.list_by_owner(user_id):
        for source in accounts.sources.list_by_owner(account["accountID"]):
            if source.get("bankAccount", {}).get("status") == "pending":
                accounts.fail_verification(source)
                accounts.sources.put(source["id"], source)
                schedule_step(0, send_event, "bankAccount.updated", {"bankAccountID": source["id"]})
    return "", 204


@routes.post("/control/<funding_id>")
def change_transfer(funding_id: str) -> ResponseReturnValue:
    """Set the `status` of a funding's transfer, or the status of its `dispute`."""
    change = load_payload(TransferChange(), request.get_json())
    if not (matches := transfers.transfers.list_by_owner(funding_id)):
        raise ApiError(ErrorCode.NOT_FOUND, "The Moov mock has no transfer for that id yet.")
    transfer_id = matches[0]["transferID"]
    with begin_transaction():
        if "status" in change:
            transfers.set_status(transfer_id, change["status"], change.get("return_code"))
        if "dispute" in change:
            amount_minor = change.get("amount_minor", matches[0]["amount"]["value"])
            transfers.set_dispute(transfer_id, amount_minor, change["dispute"])
    return "", 204
