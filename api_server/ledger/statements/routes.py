from flask import Response, request

from api_server.ledger.statements.csv_writer import write_csv
from api_server.ledger.statements.json_writer import write_json
from api_server.ledger.statements.models import StatementRequest, SummarizedStatement
from api_server.ledger.statements.months import Month
from api_server.ledger.statements.pdf_writer import write_pdf
from api_server.ledger.statements.schemas import CardStatement, CardStatementSummary, StatementQuery
from api_server.ledger.statements.service import open_statement, summarize_statement
from api_server.web.authentication import Access, get_principal
from api_server.web.routing import Routes, load_value
from shared.error_codes import ErrorCode
from shared.rate_limits import RateLimit

STATEMENTS = RateLimit("statements", "40/minute; 300/day")
SUMMARIES = RateLimit("statement summaries", "60/minute; 2000/day")
WRITERS = {"json": write_json, "csv": write_csv, "pdf": write_pdf}
MEDIA_TYPES = {"json": "application/json", "csv": "text/csv", "pdf": "application/pdf"}
_MONTH = {
    "in": "path",
    "name": "month",
    "required": True,
    "description": "In your time zone. The current month is given so far.",
    "schema": {"type": "string", "examples": ["2027-01"]},
}
# Listing one parameter replaces the generated ones, so the query is listed too.
_QUERY = {"in": "query", "schema": StatementQuery}
_FILES = {MEDIA_TYPES[name]: {"schema": {"type": "string"}} for name in ("csv", "pdf")}

routes = Routes("statements", "A card's month: opening balance, lines and closing balance.")


@routes.declare_route(
    "GET /v1/cards/<id:card_id>/statements/<month>",
    Access.USER,
    query=StatementQuery,
    response=CardStatement,
    doc={"parameters": [_MONTH, _QUERY], "responses": {200: {"content": _FILES}}},
)
def get_statement(query: StatementRequest, card_id: str, month: str) -> Response:
    """Download a statement as JSON, CSV or PDF. It streams, so it has no length or page limit."""
    first_day = load_value("month", Month(), month)
    STATEMENTS.consume(get_principal().user_id)
    statement = open_statement(get_principal().user_id, card_id, first_day)
    format_name = query.format or _negotiate_format()
    response = Response(WRITERS[format_name](statement), mimetype=MEDIA_TYPES[format_name])
    if format_name != "json":
        filename = f"statement-{statement.month}-{statement.currency}-{card_id[:8]}.{format_name}"
        response.headers.set("Content-Disposition", "attachment", filename=filename)
    return response


@routes.declare_route(
    "GET /v1/cards/<id:card_id>/statements/<month>/summary",
    Access.USER,
    response=CardStatementSummary,
    errors=[ErrorCode.INVALID_REQUEST],
    doc={"parameters": [_MONTH]},
)
def get_statement_summary(card_id: str, month: str) -> SummarizedStatement:
    """Read a statement's balances and totals, without its lines."""
    first_day = load_value("month", Month(), month)
    SUMMARIES.consume(get_principal().user_id)
    return summarize_statement(get_principal().user_id, card_id, first_day)


def _negotiate_format() -> str:
    best_match = request.accept_mimetypes.best_match(MEDIA_TYPES.values())
    return next(
        (name for name, media_type in MEDIA_TYPES.items() if media_type == best_match), "json"
    )
