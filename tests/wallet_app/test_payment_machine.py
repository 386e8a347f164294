"""Runs the seeded property test of the app's payment state machine."""

import json
import subprocess
from pathlib import Path

import pytest

SIMULATION = Path(__file__).parents[2] / "wallet_app/tests/paymentSimulation.js"
SEED_COUNT = 5000


def run_simulation(*mutation):
    command = ["node", SIMULATION, "1", str(SEED_COUNT), *mutation]
    return subprocess.run(command, capture_output=True, text=True, check=False)


def test_random_schedules_reach_every_state_without_violations():
    result = run_simulation()
    assert result.returncode == 0, result.stderr
    assert set(json.loads(result.stdout)) == {
        *("idle", "sending", "awaitingPin", "checking"),
        *("cancelling", "unconfirmed", "completed", "notSent"),
    }


@pytest.mark.parametrize("mutation", ["cancel-stores-nothing", "storage-drops-writes"])
def test_simulation_detects_a_mutation(mutation):
    assert run_simulation(mutation).stderr.startswith("seed ")
