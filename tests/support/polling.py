from tests.support.harness import wait_until


def end_polling(harness, funding):
    """Age a finished funding past its rail's polling period, and wait until polling stops."""
    backdate = "UPDATE fundings SET updated_at = now() - interval '1 year', check_at = now()"
    harness.run_sql(f"{backdate} WHERE id = %s", funding.id)
    is_stopped = "SELECT check_at IS NULL FROM fundings WHERE id = %s"
    wait_until(lambda: harness.run_sql(is_stopped, funding.id)[0][0])
