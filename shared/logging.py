"""JSON logs on standard output, one line per event."""

import logging
import sys
import traceback
from datetime import UTC, datetime
from functools import partial
from typing import Any

import orjson
import structlog
from structlog.typing import EventDict

log: Any = structlog.get_logger()


def configure_logging(service: str) -> None:
    structlog.configure(
        processors=[partial(_render_event, service)],
        wrapper_class=structlog.make_filtering_bound_logger(logging.INFO),
        logger_factory=structlog.BytesLoggerFactory(sys.stdout.buffer),
        cache_logger_on_first_use=True,
    )
    logging.basicConfig(level=logging.WARNING, handlers=[LibraryHandler()], force=True)


def _render_event(service: str, _logger: object, level: str, event: EventDict) -> bytes:
    if isinstance(error := event.get("error"), BaseException):
        event.update(_describe_error(error))
    line = {"time": datetime.now(UTC), "level": level, "service": service, **event}
    return orjson.dumps(line, str)


def _describe_error(error: BaseException) -> dict[str, object]:
    """Return the type and frames, but not the message, which can quote rows, codes and tokens."""
    frames = traceback.extract_tb(error.__traceback__)
    details: dict[str, object] = {
        "error": type(error).__qualname__,
        "frames": [f"{frame.filename}:{frame.lineno} {frame.name}" for frame in frames],
    }
    if diagnosis := getattr(getattr(error, "orig", error), "diag", None):
        details |= {"sqlstate": diagnosis.sqlstate, "constraint": diagnosis.constraint_name}
    return details


class LibraryHandler(logging.Handler):
    """Logs libraries' warnings without their arguments, which can contain client input."""

    def emit(self, record: logging.LogRecord) -> None:
        cause = {"error": record.exc_info[1]} if record.exc_info else {}
        log.warning(str(record.msg), logger=record.name, **cause)
