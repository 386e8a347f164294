from tests.support.harness import run_concurrently


def test_volume_counts_each_payment_once_before_and_after_rollup(harness, ada, ben):
    def get_totals(owner):
        query = "SELECT sum(payment_count), sum(base_minor) FROM api.list_daily_volume(30)"
        return owner.execute(query).fetchone()

    run_concurrently([lambda: ada.pay(ben, 100)] * 3)
    with harness.stack.connect_as_owner() as owner, owner.transaction(force_rollback=True):
        owner.execute("SELECT FROM volume_counted FOR UPDATE")
        before = get_totals(owner)
        # A payment from an hour ago, and a rollup cutoff before it.
        owner.execute(
            "SELECT core.post_transactions(ARRAY[ROW("
            "core.get_first_id_at(now() - interval '1 hour'), 'transfer', "
            "ARRAY[core.build_card_leg(a, -7), core.build_card_leg(b, 7)], "
            "NULL, NULL, NULL, NULL, NULL, NULL"
            ")::core.draft]) FROM cards a, cards b WHERE a.id = %s AND b.id = %s",
            (ada.card_id, ben.card_id),
        )
        owner.execute("DELETE FROM volume")
        owner.execute("UPDATE volume_counted SET until = now() - interval '2 hours'")
        for _ in range(3):
            assert get_totals(owner) == (before[0] + 1, before[1] + 7)
            owner.execute("SELECT api.count_volume()")
        assert owner.execute("SELECT sum(payments) > 0 FROM volume").fetchone() == (True,)
