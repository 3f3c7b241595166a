"""The whole `tabscribe write` command on invented games, checks included, beside CTranslate2 at the paper's size.

    python benchmarks/reports.py                        # 200 games, and the peer
    python benchmarks/reports.py --games 1 20 200 2000 --no-peer

CTranslate2 only decodes, and gets the better of its two ways to use the cores.
"""

import argparse
import csv
import json
import os
import random
import tempfile
from pathlib import Path

from commands import command

SYLLABLES = ["an", "bel", "cor", "dar", "el", "fen", "gar", "hol", "is", "jor", "kel", "lor", "mar", "nor", "os", "pel"]
MINUTES = [36, 34, 32, 29, 26, 22, 19, 15, 11, 7, 4, 3, 2]
TOTALS = ["PTS", "FGM", "FGA", "3PM", "3PA", "FTM", "FTA", "OREB", "DREB", "REB", "AST", "STL", "BLK", "TOV", "PF"]
COLUMNS = ["Game", "Date", "Name", "Team", "Side", "Wins", "Losses", "Q1", "Q2", "Q3", "Q4", "Starter", "MIN", *TOTALS]
PEER_GAMES = 8


def invented_word(chance: random.Random) -> str:
    return "".join(chance.sample(SYLLABLES, 3)).title()


def player_line(minutes: int, chance: random.Random) -> dict[str, int]:
    def count(rate: float, tries: int = minutes) -> int:
        return sum(chance.random() < rate for _ in range(tries))

    twos, threes, free = count(chance.uniform(0.1, 0.4)), count(chance.uniform(0, 0.25)), count(0.1)
    line = {"FGA": twos + threes, "3PA": threes, "3PM": count(0.36, threes), "FTA": free, "FTM": count(0.77, free)}
    line |= {"FGM": line["3PM"] + count(0.5, twos), "OREB": count(0.04), "DREB": count(chance.uniform(0.05, 0.25))}
    line |= {"AST": count(chance.uniform(0, 0.2)), "STL": count(0.03), "BLK": count(0.02), "TOV": count(0.06)}
    points = 2 * line["FGM"] + line["3PM"] + line["FTM"]
    return line | {"MIN": minutes, "PTS": points, "REB": line["OREB"] + line["DREB"], "PF": min(6, count(0.08))}


def team_rows(side: str, chance: random.Random) -> list[dict[str, object]]:
    name, lines = f"{invented_word(chance)} {invented_word(chance)}s", [player_line(m, chance) for m in MINUTES]
    totals = {column: sum(line[column] for line in lines) for column in TOTALS}
    quarters = [totals["PTS"] // 4 + chance.randint(-3, 3) for _ in range(3)]
    team = {"Name": name, "Side": side, "Wins": chance.randint(1, 40), "Losses": chance.randint(1, 40), **totals}
    team |= dict(zip(("Q1", "Q2", "Q3", "Q4"), (*quarters, totals["PTS"] - sum(quarters)), strict=True))
    names = [f"{invented_word(chance)} {invented_word(chance)}" for _ in lines]
    starts = ["yes" if number < 5 else "no" for number in range(len(lines))]
    players = zip(names, starts, lines, strict=True)
    return [team, *({"Name": player, "Team": name, "Starter": start, **line} for player, start, line in players)]


def write_games(path: Path, n_games: int) -> None:
    chance = random.Random(n_games)
    with path.open("w", newline="") as file:
        writer = csv.DictWriter(file, COLUMNS)
        writer.writeheader()
        for number in range(n_games):
            home, away = team_rows("home", chance), team_rows("away", chance)
            while home[0]["PTS"] == away[0]["PTS"]:
                away = team_rows("away", chance)
            writer.writerows({"Game": number, "Date": f"2031-03-{1 + number % 28:02}", **row} for row in home + away)


def games_per_second(n_games: int) -> float:
    with tempfile.TemporaryDirectory() as folder:
        games, texts = Path(folder, "games.csv"), Path(folder, "texts.jsonl")
        write_games(games, n_games)
        options = ["--group", "Game", "--entity", "Name", "--format", "jsonl", "-o", str(texts)]
        seconds, megabytes = command("write", games, *options)
        words = [len(json.loads(line)["text"].split()) for line in texts.read_text().splitlines()]
    assert len(words) == n_games
    print(f"{n_games} games of {sum(words) / n_games:.0f} words: {seconds:.1f} s, peak memory {megabytes:.0f} MB")
    return n_games / seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--games", type=int, nargs="+", default=[200])
    parser.add_argument("--no-peer", action="store_true")
    args = parser.parse_args()
    ours = [games_per_second(n_games) for n_games in sorted(args.games)][-1]
    if not args.no_peer:
        from ctranslate2_peer import best_at_paper_size

        theirs = best_at_paper_size(PEER_GAMES, len(os.sched_getaffinity(0)))
        print(f"Texts a second: Tabscribe {ours:.1f}, CTranslate2 {theirs:.2f}, ratio {ours / theirs:.0f}")


if __name__ == "__main__":
    main()
