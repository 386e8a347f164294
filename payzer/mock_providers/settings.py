from shared.settings import Settings, declare_setting


class SandboxSettings(Settings):
    """Set by `payzer run` for the sandbox's own server"""

    sandbox_port: int = declare_setting("The mock providers' port.")
    sandbox_dir: str = declare_setting("The directory of the mock providers' state.")
    sandbox_links: list[str] = declare_setting(
        "`name=url` pairs, for the sandbox's page.", default=[]
    )
