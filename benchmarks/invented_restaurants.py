"""Invented restaurant rows for benchmarks. No name, landmark or unseen cuisine here occurs in E2E."""

import csv
import random
from pathlib import Path

CATEGORIES = {
    "eatType": ["pub", "restaurant", "coffee shop"],
    "priceRange": ["cheap", "moderate", "high", "less than £20", "£20-25", "more than £30"],
    "customer rating": ["low", "average", "high", "1 out of 5", "3 out of 5", "5 out of 5"],
    "area": ["riverside", "city centre"],
    "familyFriendly": ["yes", "no"],
}
SEEN_FOOD = ["Italian", "French", "English", "Chinese", "Japanese", "Indian", "Fast food"]
UNSEEN_FOOD = ["Thai", "Ethiopian", "Uzbek", "Peruvian", "Ukrainian", "vegan", "Tex-Mex", "Sri Lankan", "street food"]
_FIRST = ["Blue", "The Old", "Olive &", "St. Anne's", "Café", "the little", "A Taste of", "Riverside", "No. 9", "Cheap"]
_SECOND = ["Heron", "Żubrówka", "月の庭", "Дом", "Anchor", "Ember", "Pub", "Indian Ocean", "O'Neill", "Family", "العين"]
_PLACES = ["Bridge", "Market", "Town Hall", "Station", "Gardens", "Coffee House", "City Centre Mall", "Pier 39"]


def rows(n: int, seed: int = 0, food: list[str] = SEEN_FOOD + UNSEEN_FOOD) -> list[dict[str, str]]:
    chance = random.Random(seed)
    return [
        {
            "name": f"{chance.choice(_FIRST)} {chance.choice(_SECOND)}",
            "food": chance.choice(food),
            "near": f"{chance.choice(_SECOND)} {chance.choice(_PLACES)}",
            **{field: chance.choice(values) if chance.random() < 0.8 else "" for field, values in CATEGORIES.items()},
        }
        for _ in range(n)
    ]


def save(path: Path, table: list[dict[str, str]]) -> Path:
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, table[0])
        writer.writeheader()
        writer.writerows(table)
    return path
