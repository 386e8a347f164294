import pytest

from media_socket_server.sms.segments import count_segments


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        *[("a" * 160, 1), ("a" * 161, 2), ("a" * 306, 2), ("a" * 307, 3)],
        *[("é" * 160, 1), ("€" * 80, 1), ("€" * 81, 2), ("€" * 153, 3)],
        *[("á" + "a" * 69, 1), ("á" + "a" * 70, 2), ("😀" * 35, 1), ("😀" * 36, 2)],
    ],
)
def test_segment_count_follows_gsm7_and_ucs2_sizes(body, expected):
    assert count_segments(body) == expected
