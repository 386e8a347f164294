"""Matches idempotent operations to results: one if it succeeded, none if rejected, at most one if
unknown."""

import math
from collections import defaultdict
from collections.abc import Hashable, Iterable
from typing import NamedTuple

from tools.soak.journal import Invariant, Operation, Violations


class Result(NamedTuple):
    """A stored transaction, request, deposit or withdrawal."""

    id: str
    match_key: Hashable
    effect: Hashable
    # A time at which it held its user's lock, if known.
    locked_at: float = math.inf


def match_results(
    operations: Iterable[Operation], results: Iterable[Result], violations: Violations
) -> dict[Operation, Result]:
    """Pair each result with its operation, and report a violation for each mismatch."""
    unclaimed = {result.id: result for result in results}
    matched: dict[Operation, Result] = {}
    by_match_key: dict[Hashable, list[Operation]] = defaultdict(list)
    for operation in operations:
        by_match_key[operation.match_key].append(operation)
        if operation.outcome != "succeeded":
            continue
        if found := unclaimed.pop(operation.result_id or "", None):
            matched[operation] = found
        else:
            violations.add(
                Invariant.DURABILITY, f"{operation} made {operation.result_id}, which is missing"
            )

    for result in unclaimed.values():
        candidates = by_match_key.get(result.match_key, [])
        in_doubt = [
            item for item in candidates if item.outcome == "unknown" and item not in matched
        ]
        if in_doubt:
            same_effect = [item for item in in_doubt if item.effect == result.effect]
            matched[min(same_effect or in_doubt, key=lambda item: item.rejected_at)] = result
        elif already_matched := [item for item in candidates if item in matched]:
            violations.add(
                Invariant.IDEMPOTENCY,
                f"{already_matched[0]} made {matched[already_matched[0]].id} and {result.id}",
            )
        elif candidates:
            violations.add(Invariant.REJECTION, f"{candidates[0]} made {result.id}")
        else:
            violations.add(Invariant.LEDGER, f"no operation requested {result}")

    for operation, result in matched.items():
        if (operation.match_key, operation.effect) != (result.match_key, result.effect):
            invariant = Invariant.QUOTE if operation.quote_id else Invariant.LEDGER
            violations.add(invariant, f"{operation} expected {operation.effect}, and made {result}")
        # An attempt sent after `locked_at` waited for the lock, so it must have found the key.
        if result.locked_at < operation.rejected_at:
            violations.add(
                Invariant.REJECTION,
                f"{operation} had paid when rejected with {operation.error_code}",
            )
    return matched
