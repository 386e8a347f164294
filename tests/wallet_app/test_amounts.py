"""Amount parsing and formatting (lib/amounts.ts), run in Node.js."""

import json
import subprocess
from pathlib import Path

SOURCE = Path(__file__).parents[2] / "wallet_app/src/lib/amounts.ts"
EXPONENTS = {"USD": 2, "EUR": 2, "INR": 2, "JPY": 0, "KWD": 3, "IQD": 3}
PARSE_CASES = [
    ("en-US", "USD", "19.99", 1999),
    ("en-US", "USD", "1.15", 115),
    ("en-US", "USD", " $1,234.5 ", 123_450),
    ("en-US", "USD", "1,234", 123_400),
    ("en-US", "USD", "12,50", 1250),
    ("en-US", "USD", "usd .5", 50),
    ("en-US", "USD", "5.", 500),
    ("en-US", "USD", "1.234,56", 123_456),
    ("en-US", "USD", "9999999999999.99", 999_999_999_999_999),
    ("de-DE", "EUR", "1.234", 123_400),
    ("de-DE", "EUR", "1.234,5 €", 123_450),
    ("de-DE", "EUR", "12.50", 1250),
    ("de-CH", "EUR", "1’234.50", 123_450),
    ("fr-FR", "EUR", "1\u202f234,50", 123_450),
    ("en-IN", "INR", "₹1,23,456.78", 12_345_678),
    ("hi-IN", "INR", "१२.५", 1250),
    ("ja-JP", "JPY", "１，５００", 1500),
    ("en-US", "JPY", "500.00", 500),
    ("ar-KW", "KWD", "١٢٫٣٤٥", 12_345),
    ("en-US", "KWD", "0,500", 500),
    ("en-US", "KWD", "1.234", 1234),
    ("en-US", "USD", "1.234", "USD has 2 decimal places."),
    ("en-US", "USD", "1.000", "USD has 2 decimal places."),
    ("de-DE", "EUR", "1,234", "EUR has 2 decimal places."),
    ("en-US", "JPY", "1.5", "JPY has no decimal places."),
    ("en-US", "USD", "0.00", "The amount must be more than zero."),
    ("en-US", "USD", "10000000000000.01", "That amount is too large."),
    *(
        ("de-DE", "EUR", text, "Type an amount, such as 25,00.")
        for text in ("", ",", "-5", "1e3", "1.2.3", "1,234,56", "12 USD", "0x10")
    ),
]


def run_in_node(function, cases):
    """Call `function(locale, unit, value)` for each case."""
    script = f"""
        import * as amounts from {json.dumps(SOURCE.as_uri())};
        const cases = JSON.parse(process.argv[1]);
        console.log(JSON.stringify(cases.map((args) => ({function})(...args))));
    """
    arguments = [
        (locale, {"code": code, "exponent": EXPONENTS[code]}, value)
        for locale, code, value, *_ in cases
    ]
    command = ["node", "--input-type=module", "--eval", script, json.dumps(arguments)]
    return json.loads(subprocess.run(command, capture_output=True, check=True).stdout)


def test_localized_input_parses_to_minor_units():
    parse = "(locale, unit, text) => Object.values(amounts.parseAmount(text, unit, locale))[0]"
    results = run_in_node(parse, PARSE_CASES)
    assert [
        (*case[:3], actual) for case, actual in zip(PARSE_CASES, results, strict=True)
    ] == PARSE_CASES


def test_formatting_is_exact_and_uses_api_exponent():
    cases = [
        ("en-US", "USD", 2**53 - 1, "$90,071,992,547,409.91"),
        ("en-US", "USD", -5, "-$0.05"),
        ("de-DE", "EUR", 123_450, "1.234,50\xa0€"),
        ("en-IN", "INR", 12_345_678, "₹1,23,456.78"),
        ("en-US", "JPY", 1500, "¥1,500"),
        # Intl's default for IQD is zero decimals.
        ("en-US", "IQD", 1250, "IQD\xa01.250"),
    ]
    results = run_in_node(
        "(locale, unit, minor) => amounts.formatAmount(minor, unit, locale)", cases
    )
    assert results == [case[3] for case in cases]


def test_group_separator_is_found_only_where_it_groups():
    cases = [
        ("en-US", "USD", "2,238.75", ","),
        ("en-US", "USD", "2,238", ","),
        ("de-DE", "EUR", "2.238,75", "."),
        ("en-US", "USD", "12,50", None),
        ("en-US", "USD", "5.", None),
        ("en-US", "KWD", "1.234", None),
        ("en-US", "KWD", "0,500", None),
    ]
    results = run_in_node(
        "(locale, unit, text) => amounts.findGroupSeparator(text, unit, locale)", cases
    )
    assert results == [case[3] for case in cases]


def test_formatted_input_round_trips_in_every_locale():
    locales = "en-US en-IN de-DE de-CH fr-FR es-ES pt-BR sv-SE ar-EG ar-KW fa-IR bn-BD ne-NP my-MM"
    cases = [
        (locale, code, minor)
        for locale in locales.split()
        for code in ("JPY", "USD", "KWD")
        for minor in (1, 999, 1000, 1234, 12_345, 123_456, 1_000_000, 123_456_789, 10**15)
    ]
    round_trip = """(locale, unit, minor) =>
        amounts.parseAmount(amounts.formatInputAmount(minor, unit, locale), unit, locale).minor"""
    assert [
        case
        for case, actual in zip(cases, run_in_node(round_trip, cases), strict=True)
        if actual != case[2]
    ] == []
