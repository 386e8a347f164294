import re

from tools import reference


def test_generated_reference_pages_are_current():
    for page, text in reference.render_pages().items():
        assert page.read_text("utf-8") == text, "Run `.venv/bin/python -m tools.reference`."


def test_docs_name_only_declared_settings():
    def extract_setting_names(text):
        return set(re.findall(r"\bPAYZER_[A-Z_]*[A-Z]\b", text))

    declared = extract_setting_names(reference.render_settings_page())
    for page in [reference.ROOT / ".env.example", *reference.ROOT.glob("docs/**/*.md")]:
        assert extract_setting_names(page.read_text("utf-8")) <= declared, page.name
