from collections.abc import Iterator
from itertools import batched

import orjson

from api_server.ledger.statements.models import Statement, StatementTotals
from api_server.ledger.statements.schemas import StatementFooter, StatementHeader
from api_server.ledger.statements.service import BATCH_LINE_COUNT, iterate_lines


def write_json(statement: Statement) -> Iterator[bytes]:
    yield orjson.dumps(StatementHeader().dump(statement)).removesuffix(b"}") + b',"lines":['
    separator, totals = b"", StatementTotals(statement.closing_balance_minor)
    for lines in batched(iterate_lines(statement), BATCH_LINE_COUNT, strict=False):
        for line in lines:
            totals.add_line(line)
        yield separator + orjson.dumps(lines)[1:-1]
        separator = b","
    yield b"]," + orjson.dumps(StatementFooter().dump(totals)).removeprefix(b"{")
