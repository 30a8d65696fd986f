import re


def test_the_example_prints_what_the_page_says(config, capsys):
    page = (config.parent / "docs" / "goals.md").read_text()
    code, printed = re.search(
        r"```python\n(.*?)```\s+This prints `(.*?)`", page, re.DOTALL
    ).groups()
    exec(code, {})
    assert capsys.readouterr().out.strip() == printed
