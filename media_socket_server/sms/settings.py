from shared.settings import Settings, declare_setting


class SmsSettings(Settings):
    """SMS (the media server)"""

    twilio_account_sid: str = declare_setting("Your Twilio account, `AC...`.")
    twilio_auth_token: str = declare_setting("That account's auth token.", secret=True)
    twilio_sender: str = declare_setting("A number or sender id, or a Messaging Service, `MG...`.")
    twilio_code_sender: str = declare_setting(
        "A separate sender for sign-in codes, so that a customer who replies STOP to a receipt can "
        "still sign in. Empty uses `PAYZER_TWILIO_SENDER`.",
        default="",
    )
    media_public_url: str = declare_setting(
        "The same value as the API's. Twilio posts delivery statuses to `/webhooks/twilio` there. "
        "Empty requests none.",
        default="",
    )
    twilio_url: str = declare_setting("Twilio's API.", default="https://api.twilio.com")
    twilio_timeout_seconds: float = declare_setting(
        "The timeout of a Twilio request.", default=8, minimum=0.1
    )
    sms_per_second: float = declare_setting(
        "The SMS segments per second that Twilio allows your sender. Codes go first, then security "
        "messages, then the rest.",
        default=1,
        minimum=0.5,
    )

    @property
    def code_sender(self) -> str:
        return self.twilio_code_sender or self.twilio_sender
