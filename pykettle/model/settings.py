"""Settings declared once, for XML reading, variables, metadata injection, `check`, `convert` and the reference."""

import inspect
from collections.abc import Callable, Iterator
from enum import Enum
from functools import cached_property
from types import NoneType, UnionType
from typing import Any, ClassVar, Literal, Self, Union, dataclass_transform, get_args, get_origin

from pykettle.model.xml import Element

# What a setting's text names or holds, for the engine and for tools that look at a file without running it.
Role = Literal[
    "info_step",  # a step that this one reads apart from its main input
    "target_step",  # a step that this one sends chosen rows to
    "input_field",  # a field that the main input must have, unless the setting is empty
    "sets_variable",  # the name of a variable or a parameter that it gives a value
    "connection",
    "sql",
    "script",
    "password",  # decrypted when it is resolved, and kept out of the log
    "reads_file",
    "writes_file",
    "reads_table",
    "writes_table",
]
_UNSET: Any = object()


def setting(
    *paths: str,
    default: Any = _UNSET,
    variables: bool = False,
    role: Role | None = None,
    inject: str | tuple[str, ...] = (),
    read: Callable[[Element], Any] | None = None,
) -> Any:
    """Declares a setting. Its annotation says how its text is read.

    That may be str, bool, int, float, an Enum, a Literal of strings, a group (a Settings class), a list of one of
    these, or one of these or None. A tag that is missing, empty or unreadable gives the default, as in Kettle.

    paths: where it lies in the XML; further ones are where older files have it.
    default: else "", False, 0, the first choice, no items, or None if the annotation allows it.
    variables: Kettle substitutes variables in it. It stays text until the settings are resolved.
    inject: its keys for metadata injection.
    read: takes the owner's element and gives the value, for XML that the annotation cannot describe.
    """
    return Setting(paths, default, variables, role, (inject,) if isinstance(inject, str) else inject, read)


class Setting:
    def __init__(
        self,
        paths: tuple[str, ...],
        default: Any,
        variables: bool,
        role: Role | None,
        inject: tuple[str, ...],
        read: Callable[[Element], Any] | None,
    ) -> None:
        self.paths, self.variables, self.role, self.inject = paths, variables, role, inject
        self._default, self._read = default, read

    def __set_name__(self, owner: type, name: str) -> None:
        self.owner, self.name = owner, name

    @cached_property
    def annotation(self) -> Any:
        annotation = inspect.get_annotations(self.owner)[self.name]
        if isinstance(annotation, str):  # a group that nests itself
            return eval(annotation, vars(inspect.getmodule(self.owner)))
        return annotation

    @property
    def reads_itself(self) -> bool:
        return self._read is not None

    @cached_property
    def is_list(self) -> bool:
        return get_origin(self.annotation) is list

    @cached_property
    def is_optional(self) -> bool:
        return get_origin(self._item) in (Union, UnionType) and NoneType in get_args(self._item)

    @cached_property
    def _item(self) -> Any:
        return get_args(self.annotation)[0] if self.is_list else self.annotation

    @cached_property
    def kind(self) -> Any:
        """The type of the value, or of each item of a list."""
        return get_args(self._item)[0] if self.is_optional else self._item

    @cached_property
    def is_group(self) -> bool:
        return isinstance(self.kind, type) and issubclass(self.kind, Settings)

    @cached_property
    def roles(self) -> set[Role | None]:
        """Its own, and those anywhere within its group."""
        within = [self]
        for each in within:
            within += [inner for inner in each.kind.declared.values() if inner not in within] if each.is_group else []
        return {each.role for each in within}

    @cached_property
    def _tags(self) -> list[list[str]]:
        return [path.lower().split("/") for path in self.paths]

    @cached_property
    def choices(self) -> dict[str, Any]:
        """For an Enum or a Literal, each value by its text in lower case."""
        if isinstance(self.kind, type) and issubclass(self.kind, Enum):
            return {str(choice.value).lower(): choice for choice in self.kind}
        return {choice.lower(): choice for choice in get_args(self.kind)} if get_origin(self.kind) is Literal else {}

    @property
    def default(self) -> Any:
        return [] if self.is_list else self._item_default

    @cached_property
    def _item_default(self) -> Any:
        if self._default is not _UNSET:
            return self._default
        if self.is_optional or self.kind is Any:
            return None
        return next(iter(self.choices.values())) if self.choices else self.kind()

    def read(self, owner: Element) -> Any:
        if self._read:
            return self._read(owner)
        for tags in self._tags:
            found = [owner]
            for tag in tags:  # findall would take four times as long
                found = found if tag == "." else [child for parent in found for child in parent.iterchildren(tag)]
            if self.is_list and found:
                return [self._read_item(element) for element in found]
            for element in found:
                if self.is_group or element.text:
                    return self._read_item(element)
        return self.default

    def _read_item(self, element: Element) -> Any:
        if self.is_group:
            return self.kind.from_xml(element)
        return element.text if self.variables and element.text else self.from_text(element.text)

    def from_text(self, text: str | None) -> Any:
        if not text:
            return self._item_default
        if self.choices:
            return self.choices.get(text.lower(), self._item_default)
        if self.kind is bool:
            return text.upper() in ("Y", "YES", "T", "TRUE")  # steps and entries differ in which they write
        try:
            return self.kind(text)
        except ValueError:
            return self._item_default

    def resolve(self, item: Any, substitute: "Substitute") -> Any:
        if isinstance(item, Settings):
            return item.resolved(substitute)
        if isinstance(item, str) and (self.variables or self.role == "password"):
            text = substitute(item, self)
            return text if self.kind is str else self.from_text(text)
        return item


Substitute = Callable[[str, Setting], str]


@dataclass_transform(kw_only_default=True)
class Settings:
    """A step's or an entry's settings, or a group of them such as one line of a grid."""

    declared: ClassVar[dict[str, Setting]] = {}
    ignores: ClassVar[tuple[str, ...]] = ()  # paths of tags that cannot change a result, such as a buffer's size

    def __init_subclass__(cls) -> None:
        attributes = {name: value for base in reversed(cls.__mro__) for name, value in vars(base).items()}
        cls.declared = {name: value for name, value in attributes.items() if isinstance(value, Setting)}

    def __init__(self, **values: Any) -> None:
        if unknown := values.keys() - self.declared.keys():
            raise TypeError(f"{type(self).__name__} has no setting {', '.join(sorted(unknown))}")
        for name, declared in self.declared.items():
            setattr(self, name, values.get(name, declared.default))

    def __repr__(self) -> str:
        shown = (name for name, declared in self.declared.items() if declared.role != "password")
        return f"{type(self).__name__}({', '.join(f'{name}={getattr(self, name)!r}' for name in shown)})"

    @classmethod
    def from_xml(cls, element: Element) -> Self:
        return cls(**{name: declared.read(element) for name, declared in cls.declared.items()})

    def with_(self, **changes: Any) -> Self:
        return type(self)(**{name: getattr(self, name) for name in self.declared} | changes)

    def resolved(self, substitute: Substitute) -> Self:
        """A copy with variables substituted wherever Kettle does so."""
        copy = object.__new__(type(self))
        for name, declared in self.declared.items():
            value = getattr(self, name)
            if declared.variables or declared.is_group or declared.role == "password":
                if isinstance(value, list):
                    value = [declared.resolve(item, substitute) for item in value]
                else:
                    value = declared.resolve(value, substitute)
            setattr(copy, name, value)
        return copy

    def walk(self) -> Iterator[tuple[Setting, Any]]:
        """Every value with its declaration, through groups and lists."""
        for name, declared in self.declared.items():
            value = getattr(self, name)
            for item in value if isinstance(value, list) else [value]:
                if isinstance(item, Settings):
                    yield from item.walk()
                else:
                    yield declared, item

    def with_role(self, role: Role) -> list[str]:
        found: list[str] = []
        for name, declared in self.declared.items():
            if role in declared.roles:
                value = getattr(self, name)
                for item in filter(None, value if isinstance(value, list) else [value]):
                    found += item.with_role(role) if isinstance(item, Settings) else [item]
        return found
