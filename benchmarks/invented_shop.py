"""An invented shop's spreadsheet, with lists, yes/no columns, prices, units, dates, a long cell and loose copy.

python benchmarks/invented_shop.py 300 > shop.csv
"""

import csv
import random
import sys
from datetime import date, timedelta

KINDS = ("Backpack", "Jacket", "Tent", "Duffel", "Hammock", "Poncho")
SYLLABLES = ("al", "ber", "cor", "dun", "el", "fen", "gar", "hal", "is", "jor", "kes", "lin", "mor", "nes", "or", "tam")
BRANDS = ("Northfold", "Pike & Perch", "Tarnway", "Okko", "Fellside Works", "Brume")
COLOURS = ("red", "navy", "olive", "black", "sand", "teal", "burnt orange", "slate grey")
MATERIALS = ("Nylon", "Canvas", "Polyester", "Waxed cotton", "Hemp")
FEATURES = (
    "a hidden pocket", "taped seams", "reflective trim", "a padded strap", "two-way zips", "a mesh lining",
    "a roll-top closure", "reinforced corners", "a storage pouch", "an adjustable cord",
)  # fmt: skip
PRAISE = ("rugged", "stylish", "versatile", "lightweight", "award-winning", "classic", "", "", "", "")
FILLERS = (
    "You will love it on every trip.", "Our customers swear by it!", "It was tested on Ben Nevis.",
    "Order today and get free delivery.", "It comes with a 5-year guarantee.", "Perfect for weekends away.",
)  # fmt: skip


def make_row(draw: random.Random) -> dict[str, str]:
    kind = draw.choice(KINDS)
    row = {
        "SKU": f"{draw.randrange(10**6):06d}",
        "Product": "".join(draw.sample(SYLLABLES, 2)).title() + draw.choice(("", "", " Pro", " Trail", " 40")),
        "Type": kind,
        "Brand": draw.choice(BRANDS),
        "Material": draw.choice(MATERIALS),
        "Colours": ", ".join(draw.sample(COLOURS, draw.randint(1, 4))),
        "Price": f"{draw.randrange(15, 1400) + draw.choice((0, 0.5, 0.95, 0.99)):g}",
        "Cost price": f"{draw.uniform(5, 90):.2f}",
        "Weight": draw.choice((f"{draw.randrange(120, 990)} g", f"{draw.randrange(10, 45) / 10} kg")),
        "Waterproof": draw.choice(("Yes", "No")),
        "Machine washable": draw.choice(("Yes", "No")),
        "Available from": str(date(2023, 1, 1) + timedelta(draw.randrange(900))),
        "Features": "; ".join(draw.sample(FEATURES, 3)),
    }
    for name in ("Material", "Weight", "Available from", "Features"):
        row[name] = "" if draw.random() < 0.15 else row[name]
    return row | {"Description": describe(row, draw)}


def describe(row: dict[str, str], draw: random.Random) -> str:
    name, brand, kind = row["Product"], row["Brand"], f"{draw.choice(PRAISE)} {row['Type'].lower()}".strip()
    article = "an" if kind[0] in "aeiou" else "a"
    *others, last = row["Colours"].split(", ")
    colours, price = f"{', '.join(others)} and {last}" if others else last, f"£{float(row['Price']):,.2f}"
    material, weight, features = row["Material"].lower(), row["Weight"], row["Features"].split("; ")
    day = date.fromisoformat(row["Available from"] or "2000-01-01")
    when = f"{day.day} {day:%B %Y}"
    waterproof = ("It is waterproof.", "It is fully waterproof.") if row["Waterproof"] == "Yes" else ("",)
    washing = (
        ("It is machine washable.",)
        if row["Machine washable"] == "Yes"
        else ("Hand wash only.", "It is not machine washable.")
    )
    choices = [
        (f"The {name} is {article} {kind} from {brand}.", f"Meet the {name}, {article} {kind} by {brand}."),
        (f"Made from {material}, it weighs {weight}.", f"It is made of tough {material} and weighs just {weight}.")
        if material and weight
        else (f"It is made from {material}." if material else f"It weighs {weight}." if weight else "",),
        (f"It has {features[0]}.", f"It features {features[0]} and {features[-1]}.") if features[0] else ("",),
        waterproof,
        washing,
        (
            f"It comes in {colours} and costs {price}.",
            f"Available in {colours}, it is priced at {price}.",
            f"Choose from {colours}. Yours for {price}, which is a real bargain.",
        ),
        (f"On sale from {when}.", f"It ships from {when}.", f"It is available from {when}.")
        if row["Available from"]
        else ("",),
        (*FILLERS, "", "", "", ""),
    ]
    return " ".join(filter(None, map(draw.choice, choices)))


def rows(count: int, seed: int = 0) -> list[dict[str, str]]:
    draw = random.Random(seed)
    return [make_row(draw) for _ in range(count)]


if __name__ == "__main__":
    table = rows(int(sys.argv[1]))
    writer = csv.DictWriter(sys.stdout, list(table[0]))
    writer.writeheader()
    writer.writerows(table)
