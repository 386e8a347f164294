from tools.scenarios.runner import ScenarioRunner


def run_scenario(runner: ScenarioRunner) -> None:
    runner.create_user(balance_minor=0).request_json("POST", "/v1/live/tickets")
