"""Sorting a many-row table into a schema's kinds of row, however its author laid it out.

One header can mean a different field in each kind of row. A group may have a row of its own, under its name or as
"Total", or be known only from a column of its members. Facts about a group or the whole table may be repeated in
every row.
"""

from collections.abc import Mapping, Sequence

from tabscribe.grounding.aliases import Aliases
from tabscribe.grounding.passage import words_of
from tabscribe.grounding.specs import FieldSpec, RowSpec
from tabscribe.grounding.spelling import Headers
from tabscribe.table import DERIVED, Record
from tabscribe.values import field_key

_TOTALS = frozenset({"total", "totals"})

Layout = dict[str, list[Record]]


class Regrouper:
    def __init__(
        self, fields: Mapping[str, FieldSpec], kinds: Mapping[str, RowSpec], headers: Headers, aliases: Aliases
    ) -> None:
        self._fields, self._kinds, self._headers, self._aliases = fields, kinds, headers, aliases

    def arrange(self, records: Sequence[Record]) -> list[Record]:
        layout: Layout = {}
        for record in self._name_unnamed_rows(records):
            layout.setdefault(record.entity, []).append(record)
        kinds = {entity: self._exact_kind(row) for entity, row in layout.items() if entity}
        if all(kinds.values()) and self._is_arranged(layout, kinds):
            return self._headers.rename(layout.pop("", []), "") + [cell for row in layout.values() for cell in row]
        for kind, spec in self._kinds.items():
            if spec.within:
                self._find_groups(layout, kinds, kind, spec)
        for entity, row in layout.items():
            kinds[entity] = kinds.get(entity) or (self._likeliest_kind(row) if entity else "")
        return self._place(layout, kinds)

    def _name_unnamed_rows(self, records: Sequence[Record]) -> list[Record]:
        """A row with no name that says which group it is about holds that group's totals."""
        unnamed: list[dict[str, int]] = []  # each such row's fields, with the positions of their cells
        for position, cell in enumerate(records):
            if not cell.entity:
                if not unnamed or cell.field in unnamed[-1] or records[position - 1].entity:
                    unnamed.append({})
                unnamed[-1][cell.field] = position
        named = list(records)
        for row in unnamed if len(unnamed) > 1 else ():
            cells = [records[position] for position in row.values()]
            links = [c for c in cells for k, spec in self._kinds.items() if self._headers.field(c, k) == spec.by]
            for position in row.values() if links else ():
                cell, name = records[position], f"{links[0].value} total"
                named[position] = cell._replace(entity=name, value=name if self._is_total(cell.value) else cell.value)
        return named

    def _exact_kind(self, row: list[Record]) -> str:
        """The kind of a row all of whose known headers are already the fields of that kind."""
        kinds = set()
        for cell in row:
            spec = self._fields.get(cell.field)
            if spec is None and self._headers.meanings(cell):
                return ""
            kinds |= {spec.row} if spec else set()
        return kinds.pop() if len(kinds) == 1 else ""

    def _is_arranged(self, layout: Layout, kinds: Mapping[str, str]) -> bool:
        links = {spec.by: spec.within for spec in self._kinds.values() if spec.within}
        cells = (cell for row in layout.values() for cell in row if cell.field in links)
        return all(kinds.get(cell.value) == links[cell.field] for cell in cells)

    def _likeliest_kind(self, row: list[Record]) -> str:
        votes = {kind: sum(bool(self._headers.field(cell, kind)) for cell in row) for kind in self._kinds}
        return max(votes, key=votes.__getitem__) if any(votes.values()) else ""

    def _find_groups(self, layout: Layout, kinds: dict[str, str], kind: str, spec: RowSpec) -> None:
        """Give each group a row, and write that row's name into its members' cells."""
        links = {
            entity: link
            for entity, row in layout.items()
            if entity and (link := next((c for c in row if self._headers.field(c, kind) == spec.by), None))
        }
        members: dict[str, list[str]] = {}
        for entity, link in links.items():
            members.setdefault(field_key(link.value), []).append(entity)
        unlinked = [entity for entity in layout if entity and entity not in links]
        for entities in members.values():
            label = links[entities[0]].value
            head = self._head(layout, label, entities, unlinked, spec.within)
            name = label if head is None or self._is_total(head) else head
            row = [cell for cell in layout.pop(head, []) if cell != links.get(head)] if head else []
            row = [cell._replace(entity=name, value=name if cell.value == head else cell.value) for cell in row]
            layout.setdefault(name, []).extend(row)
            kinds[name] = spec.within
            for entity in entities:
                if entity != head:
                    kinds[entity] = kind
                    layout[entity] = [c._replace(value=name) if c == links[entity] else c for c in layout[entity]]

    def _head(self, layout: Layout, label: str, linked: list[str], unlinked: list[str], within: str) -> str | None:
        """The row that is about the group itself: by its name, or as the only one that fills a group's field."""
        names = {field_key(name) for name in (label, *self._aliases.of(label))}
        rows = [entity for entity in (*linked, *unlinked) if entity in layout]
        named = [entity for entity in rows if field_key(entity) in names]
        totals = [entity for entity in linked if self._is_total(entity)]
        own_fields = [e for e in linked if any(self._headers.meanings(cell).keys() == {within} for cell in layout[e])]
        partly = [entity for entity in rows if set(words_of(label)) < set(words_of(entity))]
        for found in (named, totals, own_fields, partly):
            if len(found) == 1 and (len(linked) > 1 or found != linked or found is named):
                return found[0]
        return None

    def _is_total(self, entity: str) -> bool:
        return field_key(entity) in map(field_key, self._kinds) or not _TOTALS.isdisjoint(words_of(entity))

    def _place(self, layout: Layout, kinds: Mapping[str, str]) -> list[Record]:
        """Rename each cell, and move it to its group's row or the table's if that is where its field belongs."""
        renamed = {entity: self._headers.rename(row, kinds[entity]) for entity, row in layout.items()}
        stays: Layout = {"": []} | {entity: [] for entity in layout}
        moves: dict[tuple[str, str], list[Record]] = {}
        for entity, row in renamed.items():
            spec = self._kinds.get(kinds[entity], RowSpec())
            group = next((cell.value for cell in row if cell.field == spec.by), None)
            for cell in row:
                meanings = self._headers.meanings(cell)
                if kinds[entity] in meanings or not meanings:
                    stays[entity].append(cell)
                elif group and spec.within in meanings:
                    moves.setdefault((group, meanings[spec.within]), []).append(cell)
                elif "" in meanings:
                    moves.setdefault(("", meanings[""]), []).append(cell)
                else:
                    stays[entity].append(cell)
        for (entity, name), cells in moves.items():
            there = [cell for cell in stays[entity] if cell.field == name]
            if len({cell.value for cell in (*cells, *there)}) > 1:  # then it is no one fact, but a column of the rows
                for cell in cells:
                    stays[cell.entity].append(cell)
            elif not there:
                stays[entity].append(cells[0]._replace(entity=entity, field=name))
        for entity, row in stays.items():
            if entity and not row:  # a row exists only through its cells
                row += [
                    Record(entity, name, entity, DERIVED)
                    for name in self._kinds.get(kinds[entity], RowSpec()).names[:1]
                ]
        return [cell for row in stays.values() for cell in row]
