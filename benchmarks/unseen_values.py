"""Count the texts that hold every unseen name, cuisine and landmark as typed, with every span on the right cell."""

import sys

from invented_restaurants import UNSEEN_FOOD, rows

from tabscribe import Result, Writer


def is_right(row: dict[str, str], result: Result) -> bool:
    quoted = {(span.field, result.text[span.start : span.end]) for span in result.spans}
    return (
        not result.findings
        and {(field, row[field]) for field in ("name", "food", "near")} <= quoted
        and {(span.field, span.value) for span in result.spans} == {cell for cell in row.items() if cell[1]}
    )


if __name__ == "__main__":
    table = rows(1000, seed=7, food=UNSEEN_FOOD)
    results = Writer.load(sys.argv[1] if sys.argv[1:] else "restaurants").write_many(table)
    wrong = [(row, result) for row, result in zip(table, results, strict=True) if not is_right(row, result)]
    for row, result in wrong:
        print(row, result.text, *(finding.message for finding in result.findings), sep="\n  ")
    print(f"{len(table) - len(wrong)} of {len(table)} texts hold every value, each span on its cell.")
