from shared.settings import Settings, declare_setting


class StackSettings(Settings):
    """`payzer run`"""

    port: int = declare_setting(
        "The API's port. The media server is on +1, the sandbox on +2 and the back office on +3.",
        default=8000,
        minimum=1,
    )
    data_dir: str = declare_setting(
        "The directory of the sandbox's data and logs.", default=".payzer"
    )
