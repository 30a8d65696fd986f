import re


def test_the_example_prints_what_the_page_says(config, capsys):
    page = (config.parent / "docs" / "imitation.md").read_text()
    code, printed = re.findall(r"```(?:python|text)\n(.*?)```", page, re.DOTALL)
    exec(code, {})
    assert capsys.readouterr().out == printed
