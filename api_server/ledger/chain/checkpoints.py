"""The checkpoint file: one signed block, as JSON."""

from datetime import datetime

import orjson

from api_server.ledger.chain.blocks import FORMAT, Block


class CheckpointFormatError(ValueError):
    pass


def format_checkpoint(block: Block) -> str:
    document = block.serialize_header() | {"signature": block.signature.hex()}
    return orjson.dumps(document, option=orjson.OPT_INDENT_2).decode()


def parse_checkpoint(content: bytes) -> Block:
    """Does not verify the signature. Raises CheckpointFormatError."""
    try:
        document = orjson.loads(content)
        if document["format"] != FORMAT:
            raise ValueError(f"its format is {document['format']!r}, not {FORMAT!r}")
        block = Block(
            number=int(document["number"]),
            previous_hash=bytes.fromhex(document["previous_hash"]),
            content_hash=bytes.fromhex(document["content_hash"]),
            transaction_count=int(document["transaction_count"]),
            open_ranges=[
                range(int(first), int(last) + 1) for first, last in document["open_ranges"]
            ],
            sealed_at=datetime.fromisoformat(document["sealed_at"]),
            complete_before=datetime.fromisoformat(document["complete_before"]),
            public_key=bytes.fromhex(document["public_key"]),
            signature=bytes.fromhex(document["signature"]),
        )
        if orjson.loads(format_checkpoint(block)) != document:
            raise ValueError("it has an unknown field, or a value in another encoding")
    except KeyError as error:
        raise CheckpointFormatError(f"it lacks the field {error}") from None
    except (OverflowError, TypeError, ValueError) as error:
        raise CheckpointFormatError(str(error)) from None
    return block
