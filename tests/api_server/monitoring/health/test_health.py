from tests.support.harness import get_outcome, wait_until

API_CHECKS = ("api", "db", "redis", "media", "ready")
MEDIA_CHECKS = ("api", "redis", "relay", "twilio", "ready")


def get_failed_checks(client, checks):
    responses = {check: client.get(f"/validation/{check}") for check in checks}
    return {
        check: response.json()["detail"] for check, response in responses.items() if not response.ok
    }


def wait_until_healthy(harness):
    wait_until(lambda: not get_failed_checks(harness.create_client(), API_CHECKS))
    wait_until(
        lambda: not get_failed_checks(harness.create_client(harness.stack.media_url), MEDIA_CHECKS)
    )


def test_redis_outage_blocks_otps_but_not_payments(harness, ada, ben):
    wait_until_healthy(harness)
    with harness.stop_process("redis"):
        assert [get_outcome(ada.pay(ben, 1)) for _ in range(8)] == [201] * 8
        assert get_outcome(ada.post("/v1/auth/otp", {"phone": ada.phone})) == "dependency_down"
        assert get_failed_checks(ada, API_CHECKS) == {"redis": "Down: redis."}
        assert get_failed_checks(harness.create_client(harness.stack.media_url), MEDIA_CHECKS) == {
            "redis": "Down: redis."
        }
    wait_until(lambda: ada.post("/v1/auth/otp", {"phone": ada.phone}).ok)


def test_database_outage_fails_readiness_and_payments(harness, ada, ben):
    wait_until_healthy(harness)
    with harness.stop_process("postgres"):
        assert get_failed_checks(ada, API_CHECKS) == dict.fromkeys(
            ("db", "ready"), "Down: database."
        )
        response = ada.pay(ben, 5)
        assert (response.status_code, response.headers["Retry-After"]) == (503, "1")
    wait_until_healthy(harness)


def test_acknowledged_payment_survives_a_database_crash(harness, ada, ben):
    payment = ada.pay(ben, 5, key="k")
    with harness.stop_process("postgres"):
        pass
    wait_until_healthy(harness)
    wait_until(lambda: ben.get("/v1/limits").ok)
    assert ada.pay(ben, 5, key="k").text == payment.text
    assert ben.get_balance() == 5


def test_media_server_outage_fails_only_the_media_check(harness):
    with harness.stop_process("media"):
        assert get_failed_checks(harness.create_client(), API_CHECKS) == {"media": "Down: media."}
    wait_until_healthy(harness)


def test_worker_outage_fails_the_relay_check(harness):
    client = harness.create_client(harness.stack.media_url)
    with harness.stop_process("worker"):
        wait_until(lambda: "relay" in get_failed_checks(client, ["relay"]))
    wait_until_healthy(harness)
