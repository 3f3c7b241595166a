import json

import pytest

from tabscribe.errors import DataError
from tabscribe.grounding.check import Checker
from tabscribe.grounding.schema import Schema
from tabscribe.table import Record, Table

# A file of format 1, as a user would write it. It must load for ever.
FORMAT_1 = """{
  "format": 1,
  "fields": {
    "price": {"kind": "number", "required": true},
    "was": {"kind": "number", "headers": ["old price"]},
    "saving": {"kind": "number", "cues": ["save"]},
    "stock": {"kind": "number"}
  },
  "aliases": {"Northfold Outdoor": ["Northfold", "NFO"]},
  "derived": [{"field": "saving", "op": "difference", "of": ["was", "price"], "at_least": 1}],
  "claims": [{"say": "[in stock|ships today]", "when": {"field": "stock", "at_least": 1}}],
  "unsupported": ["best seller"]
}"""
NUMBER = {"kind": "number"}


def test_a_file_of_the_first_format_works(tmp_path, faults):
    (tmp_path / "schema.json").write_text(FORMAT_1, encoding="utf-8-sig")
    checker = Checker(Schema.load(tmp_path / "schema.json"))
    table = Table.of({"brand": "Northfold Outdoor", "Price": "80", "Old price": "95", "stock": "0"})
    assert faults(checker, "This NFO tent costs 80, so you save 15.", table) == []
    assert faults(checker, "Our best-seller is in stock: save 20.", table) == [
        ("best-seller", "unsupported"),
        ("in stock", "0"),
        ("20", "15"),
    ]


def test_a_domain_of_many_rows_is_all_data(faults):
    runner = {"kind": "number", "row": "runner"}
    race = {
        "rows": {"runner": {"pronouns": ["she"]}},
        "fields": {
            "laps": runner,
            "early laps": runner,
            "place": runner,
            "status": {"kind": "category", "row": "runner"},
        },
        "derived": [{"field": "place", "op": "rank", "of": "laps"}],
        "patterns": [{"say": ["{laps} laps", "came {place}th"]}],
        "contexts": [{"say": "by noon", "fields": {"laps": "early laps"}}, {"say": "last year"}],
        "claims": [{"say": "finished", "row": "runner", "when": {"field": "status", "differs": "out"}}],
    }
    rows = {"Ida Brandt": ("40", "22", "in"), "Noor Aziz": ("31", "25", "out")}
    fields = ("laps", "early laps", "status")
    table = Table(tuple(Record(name, *cell) for name, row in rows.items() for cell in zip(fields, row, strict=True)))
    checker = Checker(Schema.from_dict(race, "race.json"))
    assert faults(checker, "Brandt finished and came first. Aziz came 2nd, but she had 25 laps by noon.", table) == []
    text = "Aziz finished and came first. She had 31 laps by noon. She ran 31 laps last year."
    assert faults(checker, text, table) == [("finished", "out"), ("first", "2"), ("31", "25"), ("31", "unsupported")]


def test_a_number_does_not_make_a_column_a_known_category():
    schema = Schema.from_dict({"fields": {"area": {"kind": "category", "values": ["riverside"]}}}, "shop.json")
    assert [schema.known_share(Table.of({"area": value})) for value in ("old town", "120")] == [1, 0]


def test_a_schema_survives_json(basketball):
    assert Schema.from_dict(json.loads(json.dumps(basketball.to_dict())), "copy") == basketball


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ([], "a schema is a JSON object"),
        ({"format": 2}, "Upgrade Tabscribe"),
        ({"feilds": {}}, "no setting 'feilds'. Did you mean 'fields'?"),
        ({"fields": {"a": {}}}, "schema.fields.a: 'kind' is missing"),
        ({"fields": {"a": {"kind": "integer"}}}, "schema.fields.a.kind: 'integer' is not known. Use one of name"),
        ({"fields": {"a": NUMBER | {"required": "yes"}}}, "fields.a.required: expected true or false"),
        ({"fields": {"a": NUMBER | {"row": "team"}}}, "'team' is not listed under `rows`"),
        ({"fields": {"price": NUMBER}, "patterns": [{"say": "{prise} each"}]}, "Did you mean 'price'?"),
        ({"fields": {"a": NUMBER}, "derived": [{"field": "a", "op": "gap", "of": "a"}]}, "gap takes 2 fields"),
        ({"fields": {"a": NUMBER}, "derived": [{"field": "a", "op": "eval"}]}, "derived[1].op: 'eval' is not known"),
        ({"fields": {"a": NUMBER}, "claims": [{"say": "big", "when": {"field": "a"}}]}, "it tests nothing"),
        ({"unsupported": ["[a|b"]}, "a [ has no partner"),
        ({"unsupported": ["[maybe]?"]}, "needs a word"),
        ({"unsupported": ["a ... b ... c ... d ... e"]}, "more than 3 gaps"),
        ({"terms": {"loop": ["x <loop>"]}, "unsupported": ["<loop>"]}, "defined by itself"),
        ({"unsupported": ["[" * 2000 + "a" + "]" * 2000]}, "too large"),
    ],
)
def test_a_mistake_is_named_with_its_place(data, message):
    with pytest.raises(DataError, match=r"^shop\.json: ") as raised:
        Schema.from_dict(data, "shop.json")
    assert message in str(raised.value)


@pytest.mark.parametrize(("content", "message"), [(b"{,}", "not valid JSON"), (None, "cannot be read")])
def test_an_unreadable_file_gets_a_message(tmp_path, content, message):
    if content:
        (tmp_path / "schema.json").write_bytes(content)
    with pytest.raises(DataError, match=message):
        Schema.load(tmp_path / "schema.json")
