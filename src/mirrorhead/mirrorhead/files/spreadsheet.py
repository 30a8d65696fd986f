"""Users' text in the CSV files that Mirrorhead writes."""


def as_text_cell(text: str) -> str:
    """Keep a spreadsheet from running ``text`` as a formula. Plain numbers stay as they are."""
    if not text.startswith(("=", "+", "-", "@", "\t", "\r")):
        return text
    return text if text[1:].replace(".", "", 1).isdigit() and text[0] in "+-" else f"'{text}"
