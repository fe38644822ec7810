"""The base of every file's model, its field types, and validation with one plain message."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Annotated, Any, Literal, TypeVar, get_args, get_origin

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    ValidationError,
    ValidationInfo,
    model_validator,
)

from teladi_sim.inputs.errors import InputError, quoted
from teladi_sim.inputs.names import as_name, clean, fold, pick, require_distinct
from teladi_sim.inputs.numbers import as_chance, as_decimal, as_real, as_whole

MAX_ENTRIES = 1_000

_MESSAGES = {
    "missing": "this key is required",
    "dict_type": "expected a table",
    "model_type": "expected a table",
    "list_type": "expected a list",
    "string_type": "expected text in quotes",
    "too_short": "needs at least {min_length} entry",
    "too_long": "over the limit of {max_length:,} entries",
}


class BadKeyError(InputError):
    """Bad input under `path`, below the table whose validator raises it."""

    def __init__(self, path: Sequence[str | int], message: str) -> None:
        super().__init__(message)
        self.path = tuple(path)


class Model(BaseModel):
    """A table in a file. Its keys, and its values that are choices, may be in any letter case."""

    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _respell(cls, table: Any) -> Any:
        if not isinstance(table, Mapping):
            return table
        require_distinct(table)
        fields = {field.alias or name: field for name, field in cls.model_fields.items()}
        respelled = {}
        for typed, value in table.items():
            key = typed
            try:
                key = pick(typed, fields, "key")
                annotation = fields[key].annotation
                is_choice = get_origin(annotation) is Literal
                respelled[key] = pick(value, get_args(annotation), "value") if is_choice else value
            except InputError as error:
                raise BadKeyError([key], str(error)) from None
        return respelled

    def as_table(self) -> dict[str, Any]:
        """The model as the plain data of a file."""
        return self.model_dump(by_alias=True, exclude_none=True)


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
        try:
            model = kinds[pick(kind, kinds, "kind")]
        except InputError as error:
            raise BadKeyError(["kind"], str(error)) from None
        return model.model_validate(table, context=info.context)

    return BeforeValidator(validate_as_kind)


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
        first = errors.errors()[0]
    details = first.get("ctx", {})
    cause = details.get("error")
    message = str(cause or _MESSAGES.get(first["type"], first["msg"]).format_map(details))
    key = _key_path(table, (*first["loc"], *getattr(cause, "path", ())))
    raise InputError(f"{key}: {message}" if key else message)


def _key_path(table: Any, location: Sequence[str | int]) -> str:
    """Spell out a location. A list's entry goes by its id or name, or else counts from 1."""
    path = ""
    for step in location:
        if isinstance(step, int):
            table = table[step] if isinstance(table, list) else None
            label = _entry(table, "id") or _entry(table, "name")
            path += f"[{quoted(label) if label else step + 1}]"
        elif step != "[key]":
            table = _entry(table, step)
            path += f".{clean(step)[:60]}"
    return path.removeprefix(".")


def _entry(table: Any, key: str) -> Any:
    if not isinstance(table, Mapping):
        return None
    return next((value for typed, value in table.items() if fold(str(typed)) == fold(key)), None)
