"""The base of every file's model, its field types, and validation with one plain message."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cache, cached_property, partial
from typing import Annotated, Any, Literal, Self, TypeVar, get_args, get_origin

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    GetPydanticSchema,
    PlainValidator,
    TypeAdapter,
    ValidationError,
    ValidationInfo,
    model_validator,
)
from pydantic_core import core_schema

from teladi_sim.inputs.errors import InputError, quoted
from teladi_sim.inputs.names import as_name, clean, fold, pick, require_distinct
from teladi_sim.inputs.numbers import as_chance, as_decimal, as_real, as_whole
from teladi_sim.inputs.tables import found

MAX_ENTRIES = 1_000

_MESSAGES = {
    "missing": "this key is required",
    "dict_type": "expected a table",
    "model_type": "expected a table",
    "list_type": "expected a list",
    "string_type": "expected text in quotes",
    "bool_type": "expected true or false",
    "bool_parsing": "expected true or false",
    "too_short": "needs at least {min_length} entry",
    "too_long": "over the limit of {max_length:,} entries",
}


class BadKeyError(InputError):
    """Bad input under `path`, below the table whose validator raises it."""

    def __init__(self, path: Sequence[str | int], message: str) -> None:
        super().__init__(message)
        self.path = tuple(path)


@contextmanager
def under(*path: str | int) -> Iterator[None]:
    """Inside a validator, name the key that any `InputError` raised here is about."""
    try:
        yield
    except InputError as error:
        raise BadKeyError([*path, *getattr(error, "path", ())], str(error)) from None


class Model(BaseModel):
    """A table in a file. Its keys, and its values that are choices, may be in any letter case.

    It is equal and hashable by its contents. With `extra="allow"` it keeps keys that it lacks.
    """

    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _respell(cls, table: Any) -> Any:
        if not isinstance(table, Mapping):
            return table
        require_distinct(table)
        choices, respelled = _choices_by_key(cls), {}
        for key, value in table.items():
            if key not in choices and (
                cls.model_config["extra"] != "allow" or fold(key) in choices
            ):
                with under(key):
                    key = pick(key, choices, "key")
            if choices.get(key) and value is not None:
                with under(key):
                    value = pick(value, choices[key], "value")
            respelled[key] = value
        return respelled

    def __eq__(self, other: object) -> bool:
        return isinstance(other, type(self)) and self._contents == other._contents

    def __hash__(self) -> int:
        return hash(self._contents)

    @cached_property
    def _contents(self) -> str:
        return repr(self.as_table())

    def __copy__(self) -> Self:
        """`model_copy` may go on to change a field, so what was worked out from them is dropped."""
        copy = super().__copy__()
        for cached in copy.__dict__.keys() - type(self).model_fields:
            del copy.__dict__[cached]
        return copy

    def as_table(self) -> dict[str, Any]:
        """The model as the plain data of a file."""
        return self.model_dump(by_alias=True, exclude_none=True)


@cache
def _choices_by_key(model: type[Model]) -> dict[str, tuple[str, ...]]:
    return {one.alias or name: _choices(one.annotation) for name, one in model.model_fields.items()}


def _choices(annotation: Any) -> tuple[str, ...]:
    """The words that a field may be, if it is nothing but a choice, or an optional one."""
    if type(None) in (members := get_args(annotation)) and len(members) == 2:
        annotation = members[0]
    return get_args(annotation) if get_origin(annotation) is Literal else ()


ModelT = TypeVar("ModelT", bound=Model)


def decimal(low: float, high: float) -> BeforeValidator:
    return BeforeValidator(partial(as_decimal, low=low, high=high))


def whole(low: int, high: int) -> BeforeValidator:
    return BeforeValidator(partial(as_whole, low=low, high=high))


Name = Annotated[str, BeforeValidator(as_name)]
Text = Annotated[str, AfterValidator(clean)]
Chance = Annotated[float, BeforeValidator(as_chance)]
Weight = Annotated[float, BeforeValidator(partial(as_real, low=0))]


def _distinct_keys(table: Any) -> Any:
    if isinstance(table, Mapping):
        if len(table) > MAX_ENTRIES:  # before each entry is validated, which would take seconds
            raise InputError(f"has {len(table):,} entries, and no table has over {MAX_ENTRIES:,}")
        require_distinct(map(str, table))
    return table


distinct_keys = BeforeValidator(_distinct_keys)
"""For a table keyed by names: two spellings of one name must not overwrite each other."""


def declares(what: str) -> AfterValidator:
    """Mark the list or table whose names later fields refer to with `refers_to(what)`."""

    def declare(names: Any, info: ValidationInfo) -> Any:
        require_distinct(names)
        info.context[what] = list(names)  # type: ignore[index]
        return names

    return AfterValidator(declare)


def refers_to(what: str) -> AfterValidator:
    """Require a name that was declared, and respell it as it was declared."""

    def respell(name: str, info: ValidationInfo) -> str:
        declared = (info.context or {}).get(what)
        # Nothing is declared when the declaration was itself bad, and that is the error to show.
        return name if declared is None else str(pick(name, declared, what))

    return AfterValidator(respell)


def by_kind(union: Any) -> BeforeValidator:
    """Validate a table as the member of the union whose `kind` it names."""
    kinds = {get_args(model.model_fields["kind"].annotation)[0]: model for model in get_args(union)}

    def validate_as_kind(table: Any, info: ValidationInfo) -> Any:
        if isinstance(table, Model):
            return table
        if not isinstance(table, Mapping):
            raise InputError(f"expected a table with a kind, not {quoted(table)}")
        kind = {fold(key): value for key, value in table.items()}.get("kind", "")
        with under("kind"):
            model = kinds[pick(kind, kinds, "kind")]
        return model.model_validate(table, context=info.context)

    return BeforeValidator(validate_as_kind)


def converted(
    read: Callable[[Any, ValidationInfo], Any], write: Callable[[Any], Any]
) -> GetPydanticSchema:
    """A field that only these functions read and write. Unlike `PlainValidator`, this does not
    first make a schema for the field's class, which takes longer than reading a file."""
    return GetPydanticSchema(
        lambda *_: core_schema.with_info_plain_validator_function(
            read, serialization=core_schema.plain_serializer_function_ser_schema(write)
        )
    )


def by_shape(table: Any, *, otherwise: Any) -> PlainValidator:
    """Validate a table as one type and any other value as another, so that one error is shown."""

    def validate_by_shape(value: Any, info: ValidationInfo) -> Any:
        return validated(table if isinstance(value, Mapping) else otherwise, value, info)

    return PlainValidator(validate_by_shape)


def validated(annotation: Any, value: Any, info: ValidationInfo) -> Any:
    """Validate part of a value, from inside a validator."""
    try:
        return _adapter(annotation).validate_python(value, context=info.context)
    except ValidationError as errors:
        raise _first(errors) from None


_adapter = cache(TypeAdapter)


def checked_by(parse: Callable[[str], object]) -> AfterValidator:
    """Keep text as text, provided that `parse` accepts it."""

    def check(text: str) -> str:
        parse(text)
        return clean(text)

    return AfterValidator(check)


def validate(model: type[ModelT], table: Mapping[str, Any], **declared: Any) -> ModelT:
    """Build the model, or raise an `InputError` that names the first bad key and the cause.

    Keywords declare names that come from outside the file, for `refers_to`.
    """
    try:
        return model.model_validate(table, context=declared)
    except ValidationError as errors:
        error = _first(errors)
    key = _key_path(table, error.path)
    raise InputError(f"{key}: {error}" if key else str(error))


def _first(errors: ValidationError) -> BadKeyError:
    first = errors.errors()[0]
    details = first.get("ctx", {})
    cause = details.get("error")
    message = str(cause or _MESSAGES.get(first["type"], first["msg"]).format_map(details))
    return BadKeyError((*first["loc"], *getattr(cause, "path", ())), message)


def _key_path(table: Any, location: Sequence[str | int]) -> str:
    """Spell out a location. A list's entry goes by its id or name, or else counts from 1."""
    path = ""
    for step in location:
        if isinstance(step, int):
            table = table[step] if isinstance(table, list) else None
            label = found(table, ("id",)) or found(table, ("name",))
            path += f"[{quoted(label) if label else step + 1}]"
        elif step != "[key]":
            table = found(table, (step,))
            path += f".{clean(step)[:60]}"
    return path.removeprefix(".")
