"""Parses calendar months."""

import re
from contextlib import suppress
from datetime import date, datetime, time, tzinfo
from typing import Any

from marshmallow import ValidationError, fields

YEARS = range(2000, 3000)
_DATE_FORMATS = ("%Y %m", "%m %Y", "%B %Y", "%b %Y", "%Y %B", "%Y %b")


class Month(fields.String):
    """Loads as the month's first day."""

    def _deserialize(self, value: Any, attr: str | None, data: Any, **kwargs: Any) -> Any:
        text = super()._deserialize(value, attr, data, **kwargs).strip()
        normalized = re.sub(r"[\s.,_-]+|(?<=^\d{4})(?=\d\d$)", " ", text)
        for date_format in _DATE_FORMATS:
            with suppress(ValueError):
                if (first_day := date.strptime(normalized, date_format)).year in YEARS:
                    return first_day
        raise ValidationError("Must be a year from 2000 on and a month, such as 2027-01.")


def get_month_bounds(first_day: date, zone: tzinfo) -> tuple[datetime, datetime]:
    """Return the start of `first_day`'s month and of the next month, in `zone`."""
    next_month = date(first_day.year + first_day.month // 12, first_day.month % 12 + 1, 1)
    return datetime.combine(first_day, time(), zone), datetime.combine(next_month, time(), zone)
