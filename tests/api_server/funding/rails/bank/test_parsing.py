import io
import subprocess
import sys
from contextlib import suppress
from datetime import date

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from api_server.funding.rails.bank import statements
from api_server.funding.rails.bank.parsing import MAX_FILE_BYTES, read_statements
from api_server.funding.rails.bank.statements import InvalidStatementError

EXPONENTS = {"EUR": 2, "JPY": 0, "KWD": 3}
REFERENCE = "RF52482913570264"
SEEDED = settings(derandomize=True, database=None, deadline=None, max_examples=200)


def build_mt940(lines=":61:2701040104C12,50NTRFNONREF\n:86:Top-up\n", closing="C270104EUR22,50"):
    opening = f"C270104{closing[7:10]}10,"
    return f":20:X\n:25:37040044/532013000\n:28C:1\n:60F:{opening}\n{lines}:62F:{closing}\n-"


def build_amount(amount, direction="CRDT"):
    return f'<Amt Ccy="EUR">{amount}</Amt><CdtDbtInd>{direction}</CdtDbtInd>'


def build_detail(text, amount=""):
    return f"<TxDtls>{amount}<RmtInf><Ustrd>{text}</Ustrd></RmtInf></TxDtls>"


def build_entry(amount="12.50", details=None, status="BOOK", direction="CRDT"):
    return (
        f"<Ntry>{build_amount(amount, direction)}<Sts>{status}</Sts>"
        "<BookgDt><Dt>2027-01-04</Dt></BookgDt>"
        f"<NtryDtls>{details or build_detail('Top-up')}</NtryDtls></Ntry>"
    )


def build_camt(entries=None, closing="22.50"):
    balances = "".join(
        f"<Bal><Tp><CdOrPrtry><Cd>{code}</Cd></CdOrPrtry></Tp>{build_amount(amount)}"
        "<Dt><Dt>2027-01-04</Dt></Dt></Bal>"
        for code, amount in (("PRCD", "10"), ("CLBD", closing))
    )
    return (
        '<Document xmlns="urn:iso:std:iso:20022:tech:xsd:camt.053.001.02"><BkToCstmrStmt><Stmt>'
        f"<Acct><Id><IBAN>DE89</IBAN></Id></Acct>{balances}{entries or build_entry()}"
        "</Stmt></BkToCstmrStmt></Document>"
    )


def parse_content(content):
    content = content if isinstance(content, bytes) else content.encode()
    return read_statements(io.BytesIO(content), EXPONENTS)


def parse_lines(content):
    return [
        (line.amount_minor, line.quoted)
        for statement in parse_content(content)
        for line in statement.lines
    ]


@pytest.mark.parametrize(
    "text",
    [
        "rf52 4829 1357 0264",
        "Invoice 7RF52-4829.1357/02641 March",
        "my top-up RF5248291\n3570264",
        "166?00GUTSCHRIFT?20SVWZ+RF52482913?21570264?32ADA",
        "166?20RF52482913?2\n1570264",
        "020~20RF5248~212913570264",
        "ＲＦ５２４８２９１３５７０２６４",
        "paid at 12\n:25:30 with RF52482913570264",
    ],
)
def test_spaced_wrapped_or_lowercase_reference_is_extracted(text):
    assert parse_lines(build_mt940(f":61:270104C12,5NTRF\n:86:{text}\n")) == [(1250, (REFERENCE,))]


def test_reference_with_invalid_checksum_is_ignored():
    assert parse_lines(build_camt(build_entry(details=build_detail("RF52482913570246")))) == [
        (1250, ())
    ]


def test_camt_reference_split_across_elements_is_extracted():
    details = build_detail("rf52 48291</Ustrd><Ustrd>3570264")
    assert parse_lines(build_camt(build_entry(details=details))) == [(1250, (REFERENCE,))]


def test_camt_reference_in_party_name_is_ignored():
    details = f"<TxDtls><RltdPties><Dbtr><Nm>{REFERENCE}</Nm></Dbtr></RltdPties></TxDtls>"
    assert parse_lines(build_camt(build_entry(details=details))) == [(1250, ())]


@pytest.mark.parametrize(
    ("amount", "expected"), [("2.50", [(1000, (REFERENCE,)), (250, ())]), ("2.49", [(1250, ())])]
)
def test_batch_entry_is_split_only_if_details_sum_to_it(amount, expected):
    details = build_detail(REFERENCE, build_amount("10")) + build_detail("x", build_amount(amount))
    assert parse_lines(build_camt(build_entry(details=details))) == expected


def test_pending_entry_is_ignored():
    assert parse_lines(build_camt(build_entry() + build_entry("99", status="PDNG"))) == [(1250, ())]


@pytest.mark.parametrize("statement", [build_mt940(), build_camt()], ids=["mt940", "camt"])
def test_file_encoding_and_framing_do_not_change_lines(statement):
    statement = statement.replace("Top-up", "Grüße")
    saved = [f"\ufeff\n\n{statement}\n\n", statement.replace("\n", " \r\n")]
    if statement.startswith("<"):
        saved += [statement.encode("utf-16"), statement.replace("<", "<c:").replace("<c:/", "</c:")]
    else:
        saved += [statement.encode("cp1252"), f"{{1:F01}}{{2:O940}}{{4:{statement}}}"]
    assert list(map(parse_lines, saved)) == [[(1250, ())]] * 4


def test_mt940_reversal_has_correct_sign_exponent_and_dates():
    moves = ":61:2612310102RC1,5NTRF\n:61:270230RD0,001NINT\n"
    ((first, second),) = (
        parsed.lines for parsed in parse_content(build_mt940(moves, "C270104KWD8,501"))
    )
    assert first[:3] == (-1500, date(2027, 1, 2), date(2026, 12, 31))
    assert second[:3] == (1, date(2027, 2, 28), date(2027, 2, 28))


def test_mt940_with_at_signs_as_line_ends_is_read():
    content = build_mt940(":61:270104C12,5NTRF\n:86:RF5248291\n3570264\n").replace("\n", "@@")
    assert parse_lines(content) == [(1250, (REFERENCE,))]


def test_mt940_collective_credit_quotes_no_reference():
    content = build_mt940(f":61:270104C12,5NTRF\n:86:192?00SAMMELGUTSCHRIFT?20{REFERENCE}\n")
    assert parse_lines(content) == [(1250, ())]


def test_mt940_pages_make_one_statement():
    page = ":61:270104C5,NTRF\n"
    page_break = ":62M:C270104EUR15,\n:20:X\n:25:37040044/532013000\n:60M:C270104EUR15,\n"
    (statement,) = parse_content(build_mt940(page + page_break + page, "C270104EUR20,"))
    assert (statement.opening_minor, len(statement.lines), statement.closing_minor) == (
        1000,
        2,
        2000,
    )


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (build_mt940(closing="C270104EUR22,51"), "closes at EUR 22.51, but .* add up to EUR 22.50"),
        (build_camt(closing="22.49"), "closes at EUR 22.49, but .* add up to EUR 22.50"),
        (build_mt940().partition(":62F")[0], "ends before its closing balance"),
        (build_camt()[:-30], "not well-formed XML"),
        (build_mt940().replace("12,50", "12,505"), "line 5: .* more decimals than EUR"),
        (build_mt940().replace("12,50", "1.212,50"), "line 5: '1.212,50' is not an amount"),
        (build_mt940().replace(":61:2701", ":61:2713"), "271304 is not a date"),
        (build_camt().replace("CLBD", "CLAV"), "no closing balance"),
        (build_camt().replace('"EUR">12', '"KWD">12'), "mixes EUR and KWD"),
        (build_camt().replace("BkToCstmrStmt", "BkToCstmrAcctRpt"), "camt.052"),
        ("Date;Amount\n2027-01-04;12,50", "holds no statement"),
        ("", "holds no statement"),
    ],
    ids=lambda value: value[:20],
)
def test_invalid_file_raises_with_cause(content, cause):
    with pytest.raises(InvalidStatementError, match=cause):
        parse_content(content)


def test_line_count_over_limit_raises(monkeypatch):
    monkeypatch.setattr(statements, "MAX_LINES", 2)
    assert len(parse_lines(build_camt(build_entry("1") * 2, "12"))) == 2
    for content in (
        build_camt(build_entry("1") * 3, "13"),
        build_mt940(":61:270104C1,N\n" * 3, "C270104EUR13,"),
    ):
        with pytest.raises(InvalidStatementError, match="more than 2 lines"):
            parse_content(content)


CAPPED_READER = """
import resource, sys
from api_server.funding.rails.bank.parsing import InvalidStatementError, read_statements
resource.setrlimit(resource.RLIMIT_DATA, (250 << 20, 250 << 20))
for path in sys.argv[1:]:
    with open(path, "rb", buffering=0) as file:
        try:
            read_statements(file, {"EUR": 2})
        except InvalidStatementError as error:
            print(file.tell(), error)
"""


def test_oversized_or_doctype_files_are_rejected_early_within_memory_limit(tmp_path):
    nested_entities = "".join(f'<!ENTITY e{n} "{f"&e{n - 1};" * 10}">' for n in range(1, 10))
    (tmp_path / "secret").write_text("private")
    external_entity = f'<!ENTITY x SYSTEM "{(tmp_path / "secret").as_uri()}">'
    causes_by_content = {
        f'<!DOCTYPE d [<!ENTITY e0 "ha">{nested_entities}]><d>&e9;</d>': "DOCTYPE",
        f"<!DOCTYPE d [{external_entity}]><d>&x;</d>": "DOCTYPE",
        "<a>" * 2_000_000: "nest more than",
        "<a>" + "x" * 5_000_000: "text is longer",
        '<a b="' + "x" * 5_000_000: "tag or comment is longer",
        "<a>" + "".join(f"<n{n}/>" for n in range(500_000)): "not those of camt.053",
        build_mt940().partition(":62F")[0] + "x" * 5_000_000: "a field exceeds",
        "x" * 5_000_000: "holds no statement",
        "": "over 512 MiB",
    }
    paths = [tmp_path / str(index) for index in range(len(causes_by_content))]
    for path, content in zip(paths, causes_by_content, strict=True):
        path.write_text(content)
    with paths[-1].open("wb") as sparse:
        sparse.truncate(MAX_FILE_BYTES + 1)
    run = subprocess.run(
        [sys.executable, "-c", CAPPED_READER, *paths], capture_output=True, text=True
    )
    output_lines = run.stdout.splitlines()
    assert len(output_lines) == len(causes_by_content), run.stderr
    for line, cause in zip(output_lines, causes_by_content.values(), strict=True):
        assert cause in line
    assert max(int(line.split()[0]) for line in output_lines[:-1]) < 1_000_000


FRAGMENTS = st.binary(max_size=6) | st.sampled_from(
    [
        *(b":61:", b"\n:60F:", b"\n:62M:", b"\n:86:", b"\n", b",", b"999999", b"\x00", b"\xd9\xa3"),
        *(
            b"<Ntry>",
            b"</Ntry>",
            b"<Stmt>",
            b"<Bal/>",
            b"<TxDtls/>",
            b"<Amt/>",
            b"&#0;",
            b"<Ntry/>",
        ),
        b'<?xml version="1.0" encoding="shift_jis"?>',
    ]
)


@SEEDED
@pytest.mark.parametrize("sample", [build_mt940(), build_camt()], ids=["mt940", "camt"])
@given(edits=st.lists(st.tuples(st.integers(0, 800), st.integers(0, 40), FRAGMENTS), max_size=4))
def test_mutated_file_is_rejected_or_balances(sample, edits):
    content = sample.encode()
    for offset, deleted_count, inserted in edits:
        offset %= len(content) + 1
        content = content[:offset] + inserted + content[offset + deleted_count :]
    with suppress(InvalidStatementError):
        for parsed in parse_content(content):
            assert (
                parsed.opening_minor + sum(line.amount_minor for line in parsed.lines)
                == parsed.closing_minor
            )
            assert all(line.description.isprintable() for line in parsed.lines)


@SEEDED
@given(st.lists(st.sampled_from(["", " ", "\n", "-", " \n ", "?21"]), min_size=16, max_size=16))
def test_arbitrarily_spaced_reference_is_extracted(gaps):
    text = "".join(map("".join, zip(REFERENCE.lower(), gaps, strict=True)))
    assert parse_lines(build_mt940(f":61:270104C12,5NTRF\n:86:{text}\n")) == [(1250, (REFERENCE,))]
