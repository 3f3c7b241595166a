"""Make up weather bulletins for an invented island: `python make_data.py 300 > bulletins.csv`.

A bulletin is a table with a row for each district and each of its stations. Like people's, the texts also say things
that the table does not hold (records, forecasts, ferries), which a model must not learn.
"""

import csv
import datetime
import random
import sys

COLUMNS = ["bulletin", "date", "place", "district", "sunshine", "rain", "high", "low", "wind", "report"]
STARTS = ["Ald", "Bren", "Cor", "Dun", "Esk", "Fal", "Gart", "Hol", "Kel", "Lor", "Mar", "Nor", "Pen", "Ros", "Tor"]
STATION_ENDS = ["wick", "by", "mouth", "stead", "combe", "ley", "holm", "ness"]
DISTRICT_ENDS = ["shire", "dale", "mark"]

OPENINGS = [
    "{place} was the wettest place on {date:%A}, with {rain} mm of rain.",
    "{date:%A} was wettest at {place}, which had {rain} mm of rain.",
]
DISTRICTS = [
    "{district} had {sunshine} hours of sunshine, and {place} measured {rain} mm of rain.",
    "In {district}, the heaviest rain fell at {place}, where the gauge caught {rain} mm.",
    "{place} had the heaviest rain in {district}, at {rain} mm.",
]
RAIN = [
    "{place} recorded {rain} mm of rain and a high of {high} degrees.",
    "{place} collected {rain} mm of rain, with a high of {high} degrees.",
    "{place} reached a high of {high} degrees and saw {rain} mm of rain.",
]
COLD = [
    "There was frost at {place}, with a low of {low} degrees.",
    "{place} woke to frost after a low of {low} degrees.",
]
MILD = [
    "{place} ranged from a low of {low} degrees to a high of {high} degrees.",
    "{place} cooled to a low of {low} degrees.",
]
WINDY = ["A gale hit {place}, where the wind reached {wind} knots.", "{place} had a gale, with wind of {wind} knots."]
ASIDES = [", the most since 1987.", ", which closed the ferry.", ", as forecast.", ", a record for the season."]
OUTLOOKS = ["More showers are expected tomorrow.", "The outlook is brighter.", "A storm is due next week."]


def bulletin(number, chance):
    date = datetime.date(2031, 1, 1) + datetime.timedelta(number)
    starts, warmth = chance.sample(STARTS, len(STARTS)), chance.randint(-2, 9)
    rains = chance.sample(range(1, 60), 12)
    districts, stations = [], []
    for _ in range(3):
        district = starts.pop() + chance.choice(DISTRICT_ENDS)
        districts.append({"place": district, "sunshine": chance.randint(2, 11)})
        for _ in range(chance.randint(3, 4)):
            low = warmth + chance.randint(-4, 3)
            readings = {"rain": rains.pop(), "low": low, "high": low + chance.randint(4, 11)}
            place = starts.pop() + chance.choice(STATION_ENDS)
            stations.append({"place": place, "district": district, "wind": chance.randint(5, 42), **readings})
    rows = [{"bulletin": number, "date": date, **row} for row in districts + stations]
    rows[0]["report"] = report(rows[:3], sorted(rows[3:], key=lambda row: -row["rain"]), chance)
    return rows


def report(districts, stations, chance):
    def say(phrases, row):
        sentence = chance.choice(phrases).format(**row)
        return sentence[:-1] + chance.choice(ASIDES) if chance.random() < 0.2 else sentence

    paragraphs = [say(OPENINGS, stations[0])]
    for district in sorted(districts, key=lambda row: row["place"] != stations[0]["district"]):
        first, *others = [row for row in stations if row["district"] == district["place"]]
        sentences = [] if first is stations[0] else [say(DISTRICTS, district | first)]
        for rank, row in enumerate(others):
            if row["wind"] >= 34:
                sentences.append(say(WINDY, row))
            elif row["low"] < 0:
                sentences.append(say(COLD, row))
            elif rank == 0 or chance.random() < 0.4:
                sentences.append(say(MILD if rank else RAIN, row))
        paragraphs.append(" ".join(sentences))
    return "\n\n".join([*paragraphs, chance.choice(OUTLOOKS)])


def write(file, n_bulletins, seed=1):
    chance = random.Random(seed)
    writer = csv.DictWriter(file, COLUMNS, lineterminator="\n")
    writer.writeheader()
    for number in range(n_bulletins):
        writer.writerows(bulletin(number, chance))


if __name__ == "__main__":
    write(sys.stdout, *map(int, sys.argv[1:] or [300]))
