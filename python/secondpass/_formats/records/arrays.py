"""The candidates of a record that is a whole list, each with its share of any parallel arrays."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from secondpass._formats.records import rewards
from secondpass._formats.records.base import Record
from secondpass._formats.records.roles import as_array, find_role, split_names, value_at


def parallel_arrays(record: Record, size: int, chosen: Mapping[str, str]) -> dict[str, str]:
    """The fields with a value for each candidate, by the name under which a candidate gets its value."""
    arrays = {}
    for role in ("score", "label"):
        array = find_role(role, record, chosen, "s") or find_role(role, record, {})
        if array and chosen.get(role, array) == array and isinstance(value_at(record, array), list):
            arrays[chosen.get(role, role)] = array
    named = [*split_names(chosen.get("features", ""), record), chosen.get("answer", "")]
    arrays |= {array: array for array in named if isinstance(record.get(array), list)}
    for array in ("finish_reasons", "finish_reason"):
        if isinstance(record.get(array), list) and len(record[array]) == size:
            arrays["finish_reason"] = array
    for array in rewards.reward_fields(record):
        values = record[array]
        parallel = (
            isinstance(values, list) and len(values) == size and array not in ("steps", *arrays.values())
        )
        if parallel and any(rewards.reward_features(array, value) for value in values):
            arrays[array] = array
    for name in ("features", *rewards.reward_fields(record)):
        table = record.get(name)
        columns = list(table.values()) if isinstance(table, Mapping) else []
        if columns and all(
            isinstance(each, list) and (name == "features" or len(each) == size) for each in columns
        ):
            arrays[name] = name
    return arrays


def with_shares(items: list[Any], record: Record, arrays: Mapping[str, str], text: str) -> list[Record]:
    """Each item as an object. One that is only a text gets it under the name `text`."""
    candidates = [_as_object(item, text) for item in items]
    for name, array in arrays.items():
        values = value_at(record, array)
        if isinstance(values, Mapping):
            columns = {key: as_array(each, f'feature "{key}"', len(items)) for key, each in values.items()}
            values = [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]
        values = as_array(values, f'"{array}"', len(items))
        candidates = [{name: value, **each} for each, value in zip(candidates, values, strict=True)]
    return candidates


def _as_object(item: Any, text: str) -> Record:
    if (
        isinstance(item, list)
        and len(item) == 2
        and isinstance(item[0], str)
        and type(item[1]) in (int, float)
    ):
        return {text: item[0], "score": item[1]}
    return item if isinstance(item, Mapping) else {text: item}
