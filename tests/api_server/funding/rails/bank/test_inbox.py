import hashlib

import pytest

from api_server.funding.rails.bank.approved_imports import list_imports
from api_server.funding.rails.bank.inbox import import_directory
from shared.settings import SettingsError
from tests.support.funding import create_deposit


@pytest.fixture
def statement(account, ben):
    """A statement of a known account, with one deposit of 1,000 for Ben."""
    account.import_movement(1, "Interest")
    account.book_movement(1000, create_deposit(ben, 1000).reference)
    return account.build_statement(1).read()


def write_file(path, content, mode=0o644):
    path.write_bytes(content)
    path.chmod(mode)


def list_log_entries(harness, content):
    """Return the file name and rejection reason of each logged import of `content`."""
    query = """
        SELECT entry.details ->> 'file' AS file_name, rejection.details ->> 'why' AS reason
        FROM staff_log entry LEFT JOIN staff_log rejection ON rejection.refusal_of = entry.id
        WHERE entry.actor = 'bank feed' AND entry.details ->> 'sha256' = %s
    """
    return harness.run_sql(query, hashlib.sha256(content).hexdigest())


def test_new_file_is_booked_and_its_result_listed(ben, statement, tmp_path):
    write_file(tmp_path / "a.xml", statement)
    import_directory(tmp_path)
    assert ben.get_balance() == 1000
    assert "deposits credited: 1" in list_imports()[0].result


def test_repeated_content_is_logged_once(harness, statement, tmp_path):
    for name in ("a.xml", "b.xml"):
        write_file(tmp_path / name, statement)
        import_directory(tmp_path)
    assert list_log_entries(harness, statement) == [("a.xml", None)]


def test_invalid_file_is_logged_once_and_does_not_block_others(harness, ben, statement, tmp_path):
    write_file(tmp_path / "a.xml", statement[:-30])
    write_file(tmp_path / "b.xml", statement)
    for _ in range(2):
        import_directory(tmp_path)
    ((_, reason),) = list_log_entries(harness, statement[:-30])
    assert "not well-formed XML" in reason
    assert ben.get_balance() == 1000


def test_partial_file_is_imported_once_complete(ben, statement, tmp_path):
    for content in (statement[:-30], statement):
        write_file(tmp_path / "a.xml", content)
        import_directory(tmp_path)
    assert ben.get_balance() == 1000


def test_unknown_account_is_rejected(account, tmp_path):
    account.book_movement(1000, "Interest")
    write_file(tmp_path / "a.xml", account.build_statement().read())
    import_directory(tmp_path)
    assert "not in PAYZER_BANK_ACCOUNTS" in list_imports()[0].result


def test_temporary_files_and_symlinks_are_skipped(ben, statement, tmp_path):
    for name in (".a.xml", "a.xml.part"):
        write_file(tmp_path / name, statement)
    (tmp_path / "link.xml").symlink_to("a.xml.part")
    import_directory(tmp_path)
    assert ben.get_balance() == 0


@pytest.mark.parametrize("mode", [0o664, 0o646])
def test_file_writable_by_others_is_rejected(ben, statement, tmp_path, mode):
    write_file(tmp_path / "a.xml", statement, mode)
    import_directory(tmp_path)
    assert "writable only by the owner" in list_imports()[0].result
    assert ben.get_balance() == 0


@pytest.mark.parametrize("mode", [0o770, 0o707])
def test_directory_writable_by_others_raises(tmp_path, mode):
    tmp_path.chmod(mode)
    with pytest.raises(SettingsError, match="writable only by its owner"):
        import_directory(tmp_path)
