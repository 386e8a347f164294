import pytest

from tests.support.accounts import (
    change_phone,
    search_ids,
    search_users,
    update_profile,
)
from tests.support.harness import get_outcome

SEARCH_TEXTS_BY_NAME = {
    "José Núñez": ["jose", "NUNEZ", "nun  jos", "Jose\u0301", "núñez, josé", "ｊｏｓｅ"],
    "Jürgen Weiß": ["jurgen", "WEISS", "weiß", "WEIẞ"],
    "Łukasz Søndergård": ["lukasz sondergard", "łuk"],
    "Işık İnce": ["isik", "ince", "IŞIK"],
    "Nguyễn Đức": ["nguyen duc"],
    "Ɗanjuma Æsir": ["danjuma aesir"],
    "Anne-Marie O’Brien": ["marie", "anne marie", "o'brien", "obrien", "brien", "o brien"],
    "Οδυσσεύς Ελύτης": ["ΟΔΥΣΣΕΥΣ", "οδυσ", "ελυτης"],
    "Пётр Чайковский": ["петр", "ЧАЙК"],
    "Արամ გიორგი": ["արամ", "ᲒᲘᲝᲠᲒᲘ"],
    "أَحْمَد علي": ["احمد", "علی"],
    "שָׂרָה כהן": ["שרה"],
    "ज़ोया किशोर": ["जोया", "किशो"],
    "山田太郎": ["山田", "太郎", "山田 太郎"],
    "鈴木 一郎": ["鈴木一郎", "木一", "一郎", "鈴木 一郎"],
    "김민수": ["민수", "김"],
    "さくら タナカ": ["サクラ", "たなか", "ﾀﾅｶ"],
    "Studio 5400": ["5400", "studio 54"],
    "100% a_b c\\d": ["100%", "a_b 100%", "100% c\\d"],
}


def exchange_payments(user, other_user):
    """Disclose both profiles, and leave both balances unchanged."""
    assert user.pay(other_user, 1).ok and other_user.pay(user, 1).ok


def create_users(harness, prefix, names):
    rows = harness.run_sql(
        """SELECT api.create_user(%s || lpad(n::text, 4, '0'), 'US', name, 'UTC', 'USD')::text
        FROM unnest(%s::text[]) WITH ORDINALITY element (name, n)""",
        prefix,
        names,
    )
    return [user_id for (user_id,) in rows]


def pay_users(harness, payer, payee_ids):
    """Post one cent to each payee, in order, in one statement."""
    harness.run_sql(
        """SELECT core.post_transactions(array_agg(ROW(
            new_id(), 'internal',
            ARRAY[
                core.build_card_leg(payer_card, -1, payee),
                core.build_card_leg(payee_card, 1, payer_card.user_id)
            ],
            NULL, NULL, NULL, NULL, NULL, NULL
        )::core.draft ORDER BY n))
        FROM unnest(%s::uuid[]) WITH ORDINALITY element (payee, n)
        JOIN cards payee_card ON payee_card.user_id = payee, cards payer_card
        WHERE payer_card.id = %s""",
        payee_ids,
        payer.card_id,
    )


def post_transfer(harness, payer_id, payee):
    """Post a one-cent transfer from a user who has no session."""
    harness.run_sql(
        """SELECT core.post_transaction('transfer', ARRAY[
            core.build_card_leg(payer, -1, payee.user_id),
            core.build_card_leg(payee, 1, payer.user_id)
        ]) FROM cards payer, cards payee WHERE payer.user_id = %s AND payee.id = %s""",
        payer_id,
        payee.card_id,
    )


def test_search_ignores_case_and_accents_in_any_script(ada, ben):
    exchange_payments(ada, ben)
    failed_searches = []
    for name, texts in SEARCH_TEXTS_BY_NAME.items():
        update_profile(ben, name=name)
        failed_searches += [(name, text) for text in texts if ben.id not in search_ids(ada, text)]
    assert failed_searches == []


def test_each_word_must_prefix_word_of_current_name(ada, ben):
    exchange_payments(ada, ben)
    update_profile(ben, name="Wendeline Harkaway")
    assert search_ids(ada, "hark wend") == [ben.id]
    for text in ("endeline", "wendeline arkaway", "wendeline smith", "ben example"):
        assert ben.id not in search_ids(ada, text), text


def test_pattern_characters_match_literally(ada, ben):
    exchange_payments(ada, ben)
    for text in (
        "%",
        "_",
        "b%",
        "b_n",
        "example %",
        "example _en",
        "\\",
        ".*",
        "(1",
        "' OR 1=1 --",
    ):
        assert ben.id not in search_ids(ada, text), text


@pytest.mark.parametrize("text", ["-", "'", "\u0301"])
def test_search_without_words_returns_no_results(ada, text):
    assert search_ids(ada, text) == []


@pytest.mark.parametrize("text", ["ben\0", "", "  ", "x" * 81])
def test_invalid_search_text_returns_invalid_request(ada, text):
    assert get_outcome(ada.get("/v1/people/search", q=text)) == "invalid_request"


def test_stranger_matches_only_while_discoverable_with_masked_number(harness, ada):
    stranger = harness.create_user(name="Ysolde Vantongeren")
    assert search_ids(ada, "ysolde") == search_ids(ada, stranger.phone) == []
    update_profile(stranger, discoverable=True)
    for text in ("ysolde", stranger.phone):
        (profile,) = search_users(ada, text)
        assert (profile["name"], profile["phone"].count("*")) == (stranger.name, 7)
    for part in (stranger.phone[:-1], stranger.phone[-6:]):
        assert search_ids(ada, part) == []
    assert search_ids(stranger, "ysolde") == []
    update_profile(stranger, discoverable=False)
    assert search_ids(ada, "ysolde") == []


def test_contact_matches_by_prefix_or_suffix_of_visible_number(harness):
    viewer, contact = harness.create_user(100, "GB"), harness.create_user(country="GB")
    exchange_payments(viewer, contact)
    suffix = contact.phone[-4:]
    for text in (
        f"07400 12{suffix}",
        "07400 12",
        "7400",
        "+44 74",
        "0044 7400",
        suffix,
        f"2-{suffix}",
    ):
        assert search_ids(viewer, text) == [contact.id], text
    assert search_ids(viewer, "07401") == []
    new_phone = contact.phone = change_phone(harness, contact, "KE")
    assert search_ids(viewer, "7400") == search_ids(viewer, "+254") == []
    exchange_payments(viewer, contact)
    assert search_ids(viewer, f"0{new_phone[4:]}") == search_ids(viewer, "+254") == [contact.id]


def test_recent_contacts_rank_before_strangers_without_duplicates(harness, ada):
    stranger, older_contact, newer_contact = (
        harness.create_user(name=f"Quenby Quen{suffix}") for suffix in "abc"
    )
    for user in (stranger, older_contact):
        update_profile(user, discoverable=True)
    ada.pay(older_contact, 1)
    ada.pay(newer_contact, 1)
    assert search_ids(ada, "quen") == [newer_contact.id, older_contact.id, stranger.id]
    assert search_ids(ada, "quen", limit=2) == [newer_contact.id, older_contact.id]


def test_old_contact_matches_among_many_contacts_and_similar_names(harness, ada, ben):
    """The search scans contacts and name matches in alternating batches. For "oswin", Ada's scan
    exhausts the matches and Ben's his contacts. For "osw" there are too many matches to scan."""
    # The expected names sort after the other matches, so the match scan reaches them last.
    expected_ids = create_users(harness, "+1303556", ["Oswinz Older"] * 3)
    create_users(harness, "+1304556", ["Oswin Oswald"] * 1100)
    other_ids = create_users(harness, "+1305556", ["Pell Customer"] * 500)
    harness.credit_test_funds(ben, 1000)
    for searcher in (ada, ben):
        pay_users(harness, searcher, expected_ids)
        for contact_id in expected_ids:
            post_transfer(harness, contact_id, searcher)
        pay_users(harness, searcher, other_ids[:210] * 3 if searcher is ben else other_ids)
        for text in ("oswin", "osw", "osw old", "+1303556"):
            assert sorted(search_ids(searcher, text)) == sorted(expected_ids), text
        assert search_ids(searcher, "oswin oswald") == []
        assert len(set(search_ids(searcher, "pell", limit=20))) == 20
    assert search_ids(ada, "pell", limit=2) == other_ids[:-3:-1]
