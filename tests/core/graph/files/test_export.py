import io
import json
import math
from datetime import UTC, date, datetime, timedelta, timezone
from zoneinfo import ZoneInfo

import pytest
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from seizu_core.graph.files import write_records
from seizu_core.types.graph_records import NodeRecord, Property, Record, RelationshipRecord
from tests.core.graph.files.conftest import Importer

TEXT = st.text(st.characters(exclude_categories=["Cs"]), max_size=8)
ZONES = st.sampled_from([None, UTC, timezone(timedelta(hours=-5, minutes=-30))])
SCALARS = st.one_of(
    st.none(),
    st.booleans(),
    st.integers(-(2**63), 2**63 - 1),
    st.floats(),
    TEXT,
    st.sampled_from(["NaN", "2024-01-31"]),
    st.binary(max_size=8),
    st.dates(),
    st.datetimes(timezones=ZONES).map(lambda moment: moment.replace(fold=0)),
)
VALUES = st.recursive(
    SCALARS, lambda inner: st.lists(inner) | st.dictionaries(TEXT, inner), max_leaves=6
)


def written(*records: Record) -> bytes:
    out = io.BytesIO()
    write_records(records, out)
    return out.getvalue()


def test_output_is_apoc_json_lines() -> None:
    properties: dict[str, Property] = {
        "created": datetime(2024, 1, 31, 9, 30, tzinfo=UTC),
        "days": [date(2024, 1, 31)],
        "key": b"hi",
        "score": -math.inf,
    }
    data = written(NodeRecord("1", ("A",), properties), RelationshipRecord("R", "1", "1", {"n": 1}))
    assert [json.loads(line) for line in data.splitlines()] == [
        {
            "type": "node",
            "id": "1",
            "labels": ["A"],
            "properties": {
                "created": "2024-01-31T09:30:00Z",
                "days": ["2024-01-31"],
                "key": "aGk=",
                "score": "-Infinity",
            },
            "types": {"created": "datetime", "days": "date[]", "key": "bytes", "score": "double"},
        },
        {
            "type": "relationship",
            "id": "0",
            "label": "R",
            "start": {"id": "1"},
            "end": {"id": "1"},
            "properties": {"n": 1},
        },
    ]


@pytest.mark.slow
@settings(
    derandomize=True,
    max_examples=150,
    deadline=None,
    suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow],
)
@given(name=TEXT.filter(bool), properties=st.dictionaries(TEXT, VALUES, max_size=4))
@example(name="A", properties={"map": {"crs": "x"}, "mixed": [1.5, math.nan, "NaN", None]})
@example(name="A", properties={"at": datetime(2024, 7, 1, tzinfo=ZoneInfo("Europe/Berlin"))})
def test_an_export_reads_back_unchanged(
    importer: Importer, name: str, properties: dict[str, Property]
) -> None:
    records: list[Record] = [
        NodeRecord(name, (name,), properties),
        RelationshipRecord(name, name, name, properties),
    ]
    data = written(*records)
    for line in data.splitlines():
        json.loads(line, parse_constant=pytest.fail)
    # Unlike ==, repr tells 1 from 1.0 and True, and finds NaN equal to itself.
    assert repr([replace(record, origin="") for record in importer.read(data)]) == repr(records)
