"""The versioned JSON file. Its keys are the dataclasses' fields, checked against their types."""

import json
import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import MISSING, dataclass, fields, is_dataclass
from functools import cache
from types import NoneType, UnionType
from typing import Any, Literal, Union, get_args, get_origin, get_type_hints

import numpy as np

from plainfit.errors import ModelError, PlainfitError, suggestion
from plainfit.expression import ConstantTable, Floats, Node, parse, to_text
from plainfit.model.model import Model
from plainfit.model.parts import Input

FORMAT = "plainfit-model"
FORMAT_VERSION = 2
MAX_MODEL_BYTES = 100_000_000


def to_json(models: Sequence[Model]) -> str:
    entries = list(map(model_to_dict, models))
    document = {"format": FORMAT, "version": FORMAT_VERSION, "models": entries}
    indent = None if any(model.tables for model in models) else 1
    text = json.dumps(document, indent=indent, allow_nan=False) + "\n"
    _check_size(len(text))
    return text


def from_json(text: str | bytes) -> list[Model]:
    _check_size(len(text))
    try:
        document = json.loads(text, parse_constant=_not_a_number)
    except (ValueError, RecursionError) as error:
        raise ModelError(f"The model file is damaged: it is not valid JSON ({error}).") from error
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        raise ModelError("This is not a plainfit model file.")
    version, entries = document.get("version"), document.get("models")
    if type(version) is int and version > FORMAT_VERSION:
        raise ModelError(
            f"The model is in format {version}, from a newer plainfit; this one reads up to "
            f"format {FORMAT_VERSION}. Upgrade plainfit."
        )
    if version not in (1, FORMAT_VERSION) or not isinstance(entries, list) or not entries:
        raise ModelError("The model file is damaged: it has no version or no models.")
    try:
        return [model_from_dict(_from_format_1(e) if version == 1 else e) for e in entries]
    except PlainfitError as error:
        raise ModelError(f"The model file is damaged: {error}") from error


def _from_format_1(entry: Any) -> Any:
    """Format 2's other keys are new, and their defaults leave a model as it was."""
    match entry:
        case {"provenance": {"log_target": bool(log), **others}}:
            return entry | {"provenance": others | {"target": "log" if log else "plain"}}
    return entry


def model_to_dict(model: Model) -> dict[str, Any]:
    keys: dict[str, Any] = _plain(model)
    return keys | {"tables": _plain(list(model.tables.values()))} if model.tables else keys


def model_from_dict(entry: Any) -> Model:
    """A model from parsed JSON or TOML, with every key and type checked."""
    if not isinstance(entry, dict):
        raise ModelError("A model must be a table of keys and values.")
    bare = _Reader({}, {})
    tables = bare.read(tuple[ConstantTable, ...], entry.get("tables", []), "tables")
    inputs = bare.read(tuple[Input, ...], entry.get("inputs", []), "inputs")
    reader = _Reader({t.name: t for t in tables}, {i.symbol: i.categories for i in inputs})
    model: Model = reader.read(Model, {k: v for k, v in entry.items() if k != "tables"}, "model")
    return model


def _not_a_number(word: str) -> None:
    raise ValueError(f"it holds {word}")


def _check_size(length: int) -> None:
    if length > MAX_MODEL_BYTES:
        raise ModelError(f"The model is larger than the limit of {MAX_MODEL_BYTES // 10**6} MB.")


def _plain(value: Any) -> Any:
    if isinstance(value, Node):
        return to_text(value)
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    if is_dataclass(value):
        held = ((field, getattr(value, field.name)) for field in fields(value))
        return {f.name: _plain(v) for f, v in held if not _is_default(v, f.default)}
    if isinstance(value, Mapping):
        return {key: _plain(item) for key, item in value.items()}
    return [_plain(item) for item in value] if isinstance(value, tuple | list) else value


def _is_default(value: Any, default: Any) -> bool:
    return not isinstance(value, np.ndarray) and (value == default or value == {})


def _is_broken(value: Any) -> bool:
    """Whether it is text with half of a character, which JSON can spell and no file can hold."""
    return isinstance(value, str) and re.search("[\ud800-\udfff]", value) is not None


@cache
def _field_types(kind: type) -> dict[str, Any]:
    return get_type_hints(kind)


@dataclass(frozen=True)
class _Reader:
    tables: Mapping[str, ConstantTable]
    categories: Mapping[str, Sequence[str]]

    def read(self, kind: Any, value: Any, place: str) -> Any:
        origin, args = get_origin(kind), get_args(kind)
        if kind is Any or (origin is Literal and value in args):
            return value
        if kind is Node and isinstance(value, str):
            return parse(value, tables=self.tables, categories=self.categories)
        if kind == Floats:
            return self.array(value, place)
        if kind is float and type(value) in (int, float) and abs(value) < 1e308:
            return float(value)
        if kind in (str, int, bool, NoneType) and type(value) is kind and not _is_broken(value):
            return value
        if origin in (UnionType, Union):
            return self.either(args, value, place)
        if origin is tuple and isinstance(value, list):
            kinds = args[:1] * len(value) if args[-1] is ... else args
            if len(kinds) == len(value):
                items = enumerate(zip(kinds, value, strict=True), 1)
                return tuple(self.read(k, item, f"{place}[{n}]") for n, (k, item) in items)
        if origin is Mapping and isinstance(value, dict):
            return {key: self.read(args[1], item, f"{place}.{key}") for key, item in value.items()}
        if isinstance(kind, type) and is_dataclass(kind) and isinstance(value, dict):
            return self.record(kind, value, place)
        raise ModelError(f"{place} cannot be {repr(value)[:60]}.")

    def either(self, kinds: tuple[Any, ...], value: Any, place: str) -> Any:
        # TOML has no null, so an open end of a range is written inf there.
        if NoneType in kinds and (value is None or value in (math.inf, -math.inf)):
            return None
        kind = str if str in kinds and isinstance(value, str) else kinds[0]
        return self.read(kind, value, place)

    def array(self, value: Any, place: str) -> Floats:
        try:
            return np.array(value, dtype=np.float64)
        except (ValueError, TypeError, OverflowError) as error:
            raise ModelError(f"{place} must be rows of numbers.") from error

    def record(self, kind: Any, value: dict[str, Any], place: str) -> Any:
        types = _field_types(kind)
        for key in value.keys() - types.keys():
            raise ModelError(f"{place} has an unknown key, {key}.{suggestion(key, types)}")
        for field in fields(kind):
            required = field.default is MISSING and field.default_factory is MISSING
            if required and field.name not in value:
                raise ModelError(f"{place} has no {field.name}.")
        return kind(**{k: self.read(types[k], item, f"{place}.{k}") for k, item in value.items()})
