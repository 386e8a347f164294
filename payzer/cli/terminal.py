"""Parameter types and table output for the CLI."""

from collections.abc import Iterable, Sequence
from decimal import Decimal

import click

reason_option = click.option("--reason", default="", help="For the approvers and the staff log.")


class Number(click.ParamType):  # type: ignore[type-arg]
    """A decimal number. Commas are rejected as ambiguous between grouping and decimals."""

    name = "number"

    def convert(
        self, value: str, param: click.Parameter | None, ctx: click.Context | None
    ) -> Decimal:
        try:
            return Decimal(value)
        except ArithmeticError:
            self.fail(
                f"{value!r} is not a number. Write it like 1234.56, with no commas.", param, ctx
            )


def print_table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    lines = [headings, *([("" if cell is None else str(cell)) for cell in row] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    for line in lines:
        click.echo("  ".join(map(str.ljust, line, widths, strict=True)).rstrip())
