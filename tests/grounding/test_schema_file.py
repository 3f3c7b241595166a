import json

import pytest

from tabscribe.errors import DataError
from tabscribe.grounding.check import Checker
from tabscribe.grounding.schema import Schema
from tabscribe.table import Table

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
