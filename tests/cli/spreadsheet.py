"""Checks what LibreOffice Calc made of a result: spreadsheet.py FILE.csv DELIMITER FILE.fods"""

import csv
import math
import re
import sys
from xml.etree import ElementTree

TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
OFFICE = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}"


def cells_of(row: ElementTree.Element) -> list[ElementTree.Element]:
    return [
        cell for cell in row for _ in range(int(cell.get(TABLE + "number-columns-repeated", 1)))
    ]


def check(name: str, text: str, cell: ElementTree.Element) -> None:
    kind = cell.get(OFFICE + "value-type")
    assert cell.get(TABLE + "formula") is None, f"{name}: {text} became a formula"
    if re.fullmatch(r"-?\d+([.,]\d+)?", text):
        assert kind == "float", f"{name}: {text} became {kind}"
        value = float(cell.attrib[OFFICE + "value"])
        assert math.isclose(value, float(text.replace(",", "."))), f"{name}: {text} became {value}"
    else:
        assert kind == ("string" if text else None), f"{name}: {text} became {kind}"
        assert "".join(cell.itertext()).strip() == text, f"{name}: {text} changed"


def main() -> None:
    with open(sys.argv[1], newline="", encoding="utf-8-sig") as file:
        rows = list(csv.reader(file, delimiter=sys.argv[2]))
    sheet = list(ElementTree.parse(sys.argv[3]).iter(TABLE + "table-row"))
    assert len(sheet) == len(rows) > 1

    for row, sheet_row in zip(rows, sheet):
        for name, text, cell in zip(rows[0], row, cells_of(sheet_row), strict=True):
            check(name, text, cell)


if __name__ == "__main__":
    main()
