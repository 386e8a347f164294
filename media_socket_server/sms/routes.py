"""The internal OTP route. OTPs bypass the outbox, so they are never stored."""

from flask import Blueprint, request

from media_socket_server.sms.dispatcher import SmsDispatcher
from media_socket_server.sms.settings import SmsSettings
from media_socket_server.sms.twilio_gateway import (
    OptedOutError,
    TwilioUnavailableError,
    UndeliverableSmsError,
)
from shared.context import get_settings
from shared.error_codes import ErrorCode
from shared.errors import ApiError


def create_codes_blueprint(dispatcher: SmsDispatcher) -> Blueprint:
    blueprint = Blueprint("codes", __name__)

    @blueprint.post("/internal/codes")
    def send_code() -> dict[str, str]:
        try:
            dispatcher.send_code(**request.get_json())
        except OptedOutError:
            sender = get_settings(SmsSettings).code_sender
            if not sender.startswith("+"):
                raise ApiError(ErrorCode.PHONE_OPTED_OUT) from None
            detail = f"This number replied STOP to our SMS. Text START to {sender}, then try again."
            raise ApiError(ErrorCode.PHONE_OPTED_OUT, detail) from None
        except UndeliverableSmsError:
            raise ApiError(ErrorCode.PHONE_UNREACHABLE) from None
        except TwilioUnavailableError:
            raise ApiError(ErrorCode.SMS_UNAVAILABLE) from None
        return {"status": "sent"}

    return blueprint
