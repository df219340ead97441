"""The `[[layers]]` of headwater.toml."""

from dataclasses import replace
from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, model_validator

from headwater.catalog.entities import DERIVED, STATED
from headwater.catalog.inputs import InputModel, Name, Subtype, Text
from headwater.catalog.layers import ANY, Layer, Nesting
from headwater.config import Project
from headwater.model.errors import InputError


def _triple(value: object) -> object:
    """`shares` is short for `* > shares > *`."""
    parts = [part.strip() for part in value.split(">")] if isinstance(value, str) else value
    return [ANY, *parts, ANY] if isinstance(parts, list) and len(parts) == 1 else parts


_End = Subtype | Literal["*"]


class _Settings(InputModel):
    name: Name
    description: Text = ""
    default: bool = False
    entities: tuple[Subtype, ...] | None = None
    relationships: tuple[Subtype, ...] | None = None
    nest: tuple[Annotated[tuple[_End, Subtype, _End], BeforeValidator(_triple)], ...] = ()

    @model_validator(mode="after")
    def _nests_what_it_shows(self) -> Self:
        for _, relationship, _ in self.nest:
            if (DERIVED | STATED).get(relationship) == "flow":
                raise ValueError(f"{relationship} is a flow, and only parent-child relationships nest")
            if self.relationships is not None and relationship not in self.relationships:
                raise ValueError(f"it nests {relationship}, so list that among its relationships")
        return self


def configured(project: Project) -> list[Layer]:
    found = project.named_sections("layers", _Settings)
    if len(defaults := [each.name for each in found if each.default]) > 1:
        raise InputError(f"{project.file}: only one layer can be the default, not {' and '.join(defaults)}.")
    return [replace(Layer(**dict(each)), nest=tuple(map(Nesting._make, each.nest))) for each in found]
