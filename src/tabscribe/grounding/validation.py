"""Checking that the parts of a schema fit together, so that a mistake is named on loading and not met in use."""

from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING

from tabscribe.errors import DataError
from tabscribe.grounding.rules import Phrase, PhraseError
from tabscribe.grounding.schema_file import suggestion
from tabscribe.grounding.specs import STATED, Condition, Derived

if TYPE_CHECKING:
    from tabscribe.grounding.schema import Schema

_MANY = 99
_INPUTS = {  # the fewest and the most fields that each operation takes
    "sum": (2, _MANY), "difference": (2, _MANY), "gap": (2, 2), "percent": (2, 2), "total": (1, _MANY),
    "count": (0, _MANY), "rank": (1, 1), "weekday": (1, 1), "label": (0, 0), "number": (1, 1),
    "name": (0, 0), "name_start": (0, 1), "name_end": (0, 1),
}  # fmt: skip


class Validator:
    def __init__(self, schema: Schema, origin: str) -> None:
        self._schema, self._origin = schema, origin

    def run(self) -> None:
        schema = self._schema
        for name, spec in schema.fields.items():
            self._kind(spec.row, f"fields.{name}.row")
        self._rows()
        for n, rule in enumerate(schema.derived, 1):
            self._derived(rule, f"derived[{n}]")
        for section, references in (("references", schema.references), ("background", schema.background)):
            for n, reference in enumerate(references, 1):
                self._kind(reference.row, f"{section}[{n}].row")
                self._conditions(reference.when, f"{section}[{n}].when")
        for n, pattern in enumerate(schema.patterns, 1):
            for slot in self._slots(pattern.say, f"patterns[{n}].say"):
                if slot.removesuffix(" 2") not in schema.rows:
                    self._fields(set(slot.split("|")) - {STATED}, f"patterns[{n}].say", prefixes=("other",))
        for n, context in enumerate(schema.contexts, 1):
            self._only_names(self._slots((*context.say, *context.unsupported), f"contexts[{n}]"), f"contexts[{n}]")
            self._fields((*context.fields, *context.fields.values()), f"contexts[{n}].fields", prefixes=())
        self._only_names(self._slots(schema.unsupported, "unsupported"), "unsupported")
        self._claims()

    def _error(self, where: str, problem: str) -> DataError:
        return DataError(f"{self._origin}: schema.{where}: {problem}")

    def _rows(self) -> None:
        for name, kind in self._schema.rows.items():
            if not name.replace(" ", "_").isidentifier():
                raise self._error("rows", f"{name!r} cannot name a kind of row. Use letters, digits and spaces.")
            if bool(kind.within) != bool(kind.by) or kind.within == name:
                raise self._error(f"rows.{name}", "give `within` (another kind of row) and `by` (a field) together.")
            self._kind(kind.within, f"rows.{name}.within")
            self._fields(filter(None, (kind.by, *kind.names)), f"rows.{name}", prefixes=())

    def _claims(self) -> None:
        for n, claim in enumerate(self._schema.claims, 1):
            where = f"claims[{n}]"
            slots = self._slots(claim.say, f"{where}.say")
            self._only_names(slots, f"{where}.say")
            self._kind(claim.row, f"{where}.row")
            self._fields(filter(None, [claim.stated]), f"{where}.stated")
            if not claim.when:
                raise self._error(where, "`when` is empty. Give a condition, or list the phrases under `unsupported`.")
            self._conditions(
                claim.when, f"{where}.when", ("other", "group", "previous", *self._schema.rows, *slots), (STATED,)
            )

    def _derived(self, rule: Derived, where: str) -> None:
        self._fields([rule.field], f"{where}.field", prefixes=())
        self._fields(rule.of, f"{where}.of")
        self._conditions(rule.when, f"{where}.when")
        self._conditions(rule.where, f"{where}.where")
        fewest, most = _INPUTS[rule.op]
        if not fewest <= len(rule.of) <= most:
            wanted = f"at least {fewest}" if most == _MANY else f"at most {most}" if fewest < most else most
            raise self._error(where, f"{rule.op} takes {wanted} fields in `of`, but has {len(rule.of)}.")
        if rule.op == "label" and not rule.value:
            raise self._error(where, "a label needs a `value` to write.")
        if rule.op == "number" and rule.value not in ("", *"123456789"):
            raise self._error(where, "`value` says which of the cell's numbers to take. Use 1 to 9.")

    def _conditions(
        self,
        conditions: Sequence[Condition],
        where: str,
        prefixes: Sequence[str] = ("other", "group"),
        extra: Sequence[str] = (),
    ) -> None:
        for n, condition in enumerate(conditions, 1):
            if condition == Condition(field=condition.field, where=condition.where):
                raise self._error(f"{where}[{n}]", "it tests nothing. Add a test such as `equals` or `at_least`.")
            names = (condition.field, condition.same_as, condition.above, condition.below)
            self._fields((name for name in names if name is not None and name not in extra), f"{where}[{n}]", prefixes)
            self._conditions(condition.where, f"{where}[{n}].where")

    def _fields(self, names: Iterable[str], where: str, prefixes: Sequence[str] = ("other", "group")) -> None:
        for name in names:
            prefix, _, rest = name.partition(".")
            if name not in self._schema.fields and prefix in prefixes and rest:
                self._fields([rest], where, ("other", "group") if "group" in prefixes else ())
            else:
                self._known(name, self._schema.fields, "fields", where)

    def _kind(self, name: str, where: str) -> None:
        if name:
            self._known(name, self._schema.rows, "rows", where)

    def _only_names(self, slots: set[str], where: str) -> None:
        for slot in slots:
            self._known(slot.removesuffix(" 2"), self._schema.rows, "rows", where)

    def _known(self, name: str, known: Mapping[str, object], section: str, where: str) -> None:
        if name not in known:
            raise self._error(where, f"{name!r} is not listed under `{section}`. {suggestion(name, list(known))}")

    def _slots(self, phrases: Iterable[str], where: str) -> set[str]:
        slots = set()
        for phrase in phrases:
            try:
                slots.update(Phrase(phrase, self._schema.terms, self._schema.rows).slots)
            except PhraseError as error:
                raise self._error(where, f"the phrase {phrase!r:.80} cannot be used: {error}.") from error
        return slots - {"*"}
