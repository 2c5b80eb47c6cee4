"""Reads a workbook with nothing but the standard library.

    workbook.py FILE sheets              the sheets' names
    workbook.py FILE cells SHEET         its rows, the cells separated by |; sheets count from 1
    workbook.py FILE columns NAME...     those cells of the last sheet
    workbook.py FILE chart NUMBER        its kind and title, and each series with its points
    workbook.py FILE part NAME           a member of the zip file

Text is shown in quotes, a number bare, and a number in a date's format in angle brackets.
"""

import datetime
import re
import sys
import zipfile
from xml.etree import ElementTree
from xml.etree.ElementTree import Element


def text_of(element: Element) -> str:
    text = "".join(element.itertext())
    return re.sub("_x([0-9A-Fa-f]{4})_", lambda match: chr(int(match[1], 16)), text)


class Workbook:
    def __init__(self, path: str) -> None:
        self.archive = zipfile.ZipFile(path)
        self.parts = {
            name: ElementTree.fromstring(self.archive.read(name))
            for name in self.archive.namelist()
        }
        self.strings = [text_of(item) for item in self.parts["xl/sharedStrings.xml"]]
        self.names = [sheet.attrib["name"] for sheet in self.find("workbook", "sheet")]
        dates = [
            item.get("numFmtId")
            for item in self.find("styles", "numFmt")
            if "yyyy" in item.attrib["formatCode"]
        ]
        self.is_date = [item.get("numFmtId") in dates for item in self.find("styles", "cellXfs")[0]]

    def find(self, part: str, tag: str) -> list[Element]:
        return self.parts[f"xl/{part}.xml"].findall(f".//{{*}}{tag}")

    def show(self, cell: Element) -> str:
        assert cell.find("{*}f") is None, "a formula"
        text = text_of(cell)
        if cell.get("t", "n") != "n":
            return '"' + (self.strings[int(text)] if cell.get("t") == "s" else text) + '"'
        if self.is_date[int(cell.get("s", 0))]:
            since = datetime.timedelta(seconds=round(float(text) * 86400))
            return f"<{datetime.datetime(1899, 12, 30) + since}>"
        return f"{float(text):.12g}" if text else ""

    def rows(self, sheet: int) -> list[list[str]]:
        rows = []
        for row in self.find(f"worksheets/sheet{sheet}", "row"):
            cells: list[str] = []
            for cell in row:
                column = 0
                for letter in cell.attrib["r"].rstrip("0123456789"):
                    column = column * 26 + ord(letter) - ord("A") + 1
                cells += [""] * (column - 1 - len(cells)) + [self.show(cell)]
            rows.append(cells)
        return rows

    def columns(self, names: list[str]) -> list[list[str]]:
        header, *rows = self.rows(len(self.names))
        positions = [header.index(f'"{name}"') for name in names]
        return [[(row + [""] * len(header))[at] for at in positions] for row in rows]

    def chart(self, number: str) -> list[list[str]]:
        part = f"charts/chart{number}"
        kind = "lines" if self.find(part, "lineChart") else "bars"
        scale = "log" if self.find(part, "logBase") else "linear"
        rows = [[kind, scale, text_of(self.find(part, "chart/{*}title//{*}v")[0])]]
        for series in self.find(part, "ser"):
            labels = [text_of(label) for label in series.findall("{*}cat//{*}pt")]
            rows.append([text_of(name) for name in series.findall("{*}tx//{*}v")])
            for point in series.findall("{*}val//{*}pt"):
                rows[-1].append(f"{labels[int(point.attrib['idx'])]}: {float(text_of(point)):g}")
        return rows


def main(path: str, command: str, *arguments: str) -> None:
    workbook = Workbook(path)
    if command == "sheets":
        rows = [[name] for name in workbook.names]
    elif command == "cells":
        rows = workbook.rows(int(arguments[0]))
    elif command == "columns":
        rows = workbook.columns(list(arguments))
    elif command == "chart":
        rows = workbook.chart(arguments[0])
    else:
        rows = [[workbook.archive.read(arguments[0]).decode()]]
    print("\n".join("|".join(row) for row in rows))


if __name__ == "__main__":
    main(*sys.argv[1:])
