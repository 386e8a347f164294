from dataclasses import dataclass

from api_server.web.fields import Amount
from api_server.web.schemas import RequestSchema


@dataclass(frozen=True, slots=True)
class ForfeitRequest:
    amount_minor: int


class Forfeit(RequestSchema):
    model = ForfeitRequest

    amount_minor = Amount("The card's whole balance, as the user saw it.", required=True)
