from collections.abc import Iterable
from functools import partial

from api_server.identity.contacts.queries import list_blocks
from api_server.identity.contacts.schemas import OtherUser
from api_server.identity.users.export_document import iterate_records


def export_user_data(user_id: str) -> dict[str, Iterable[object]]:
    return {"blocks": iterate_records(partial(list_blocks, user_id), OtherUser())}
