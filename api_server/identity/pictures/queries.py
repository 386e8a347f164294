from api_server.infrastructure.database.functions import fetch_value


def discard_unsaved_pictures() -> None:
    fetch_value("api.discard_unsaved_pictures")
