"""A user's class as other code sees it: its supertypes and its members, without their bodies."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property

from tree_sitter import Node

from pykettle.scripting.java.library.catalog import by_key
from pykettle.scripting.java.translator.scope import Function, Scope
from pykettle.scripting.java.translator.syntax import CompileError, children, has_modifier, javascript_name, part, text
from pykettle.scripting.java.types import ArrayType, JavaClass, JavaType, Member

CLASSES = ("class_declaration", "interface_declaration", "enum_declaration")
FIELDS = ("field_declaration", "constant_declaration")


class UserClass(JavaClass):
    def __init__(
        self, name: str, node: Node, scope: Scope, base: JavaClass | None = None, is_local: bool = False
    ) -> None:
        """`scope` is where it is declared. `base` is the supertype of a class that does not name its own."""
        super().__init__(name, scope.new_name(name), node.type == "interface_declaration")
        self.node, self.is_local, self._base = node, is_local, base
        self.is_enum = node.type == "enum_declaration"
        is_static = (
            node.type in CLASSES[1:] or has_modifier(node, "static") or bool(scope.cls and scope.cls.is_interface)
        )
        self.scope = replace(scope, is_static=scope.is_static or is_static)
        self.this, self.outer_key = f"this_{self.code}", f"outer_{self.code}"
        self.nodes: dict[Member, Node] = {}  # filled in by `declared`
        self._is_resolving = False
        body = children(children(node, "class_body", "interface_body", "enum_body")[0])
        self.body = [
            each for item in body for each in (children(item) if item.type == "enum_body_declarations" else [item])
        ]

    @property
    def outer(self) -> "UserClass | None":
        """The class whose instance each of its own must be handed. A local class sees that instance as a variable."""
        return None if self.is_local or self.scope.is_static else self.scope.cls

    def inside(self, is_static: bool, function: Function | None = None) -> Scope:
        start = Scope(self.scope.unit, self, is_static, function or Function(), numbers=self.scope.numbers)
        return start.with_type_variables(self.node)

    @cached_property
    def member_classes(self) -> dict[str, "UserClass"]:
        named = {text(part(node, "name")): node for node in self.body if node.type in CLASSES}
        return {name: UserClass(f"{self.name}${name}", node, self.inside(False)) for name, node in named.items()}

    def nested(self, name: str) -> JavaClass | None:
        return self.member_classes.get(name)

    @cached_property
    def supertypes(self) -> list[JavaClass]:
        if self._is_resolving:
            raise CompileError(self.node, f"{self.name} extends itself")
        self._is_resolving = True
        lists = children(self.node, "superclass", "super_interfaces", "extends_interfaces")
        nodes = [
            each
            for clause in lists
            for item in children(clause)
            for each in (children(item) if item.type == "type_list" else [item])
        ]
        named = [self._base] if self._base else [self.scope.class_at(node) for node in nodes]
        if any(self in each.ancestors for each in named):  # which also finds a longer circle
            raise CompileError(self.node, f"{self.name} extends itself")
        has_superclass = named and not named[0].is_interface and (self._base or lists[0].type == "superclass")
        return named if has_superclass else [by_key("Enum" if self.is_enum else "Object"), *named]

    @cached_property
    def has_static_state(self) -> bool:
        """Whether it must be initialised before its static fields are read."""
        return any(member.static and member.parameters is None for member in self.declared) or any(
            node.type == "static_initializer" for node in self.body
        )

    @cached_property
    def declared(self) -> list[Member]:
        self.nodes = {member: node for item in self.body for member, node in self._members(item)}
        implied = []
        if not any(member.name == "new" for member in self.nodes):
            is_anonymous = self.is_local and self._base
            lists = [each.parameters for each in self.supertypes[0].constructors] if is_anonymous else []
            implied += [self._method("new", self, parameters or ()) for parameters in lists or [()]]
        if self.is_enum:
            implied.append(Member(self, "values", "$values", ArrayType(self), (), static=True))
            implied.append(Member(self, "valueOf", "$valueOf", self, (by_key("String"),), static=True))
        return [*self.nodes, *implied]

    def _members(self, node: Node) -> Iterator[tuple[Member, Node]]:
        scope, is_static = self.inside(False), has_modifier(node, "static")
        if node.type in FIELDS:
            is_final = self.is_interface or has_modifier(node, "final")
            for each in node.children_by_field_name("declarator"):
                type = scope.type(part(node, "type"), each.child_by_field_name("dimensions"))
                yield self._field(each, type, is_static or self.is_interface, is_final), each
        elif node.type == "enum_constant":
            yield self._field(node, self, True, False), node
        elif node.type in ("method_declaration", "constructor_declaration"):
            scope, name = scope.with_type_variables(node), text(part(node, "name"))
            if node.type == "constructor_declaration" and name != self.name.rpartition("$")[2]:
                raise CompileError(node, f"the method {name} has no return type")
            types = tuple(type for _, type in parameters_of(node, scope))
            varargs = bool(children(part(node, "parameters"), "spread_parameter"))
            if node.type == "method_declaration":
                member = self._method(
                    name, scope.type(part(node, "type"), node.child_by_field_name("dimensions")), types
                )
            else:
                member = self._method("new", self, types)
            yield replace(member, static=is_static, varargs=varargs), node

    def _field(self, node: Node, type: JavaType, is_static: bool, is_final: bool) -> Member:
        name = text(part(node, "name"))
        return Member(self, name, f"{javascript_name(name)}_{self.code}", type, None, is_static, constant=is_final)

    def _method(self, name: str, returns: JavaType, parameters: tuple[JavaType, ...]) -> Member:
        """An overriding method takes the key of the one above it. Others have their parameters in theirs."""
        above = (each for cls in self.supertypes for each in cls.methods(name)) if name != "new" else ()
        keys = [each.key for each in above if each.parameters == parameters]
        own = "$".join(map(javascript_name, [name, *(type.name.rpartition(".")[2] for type in parameters), ""]))
        return Member(self, name, keys[0] if keys else own, returns, parameters)


def parameters_of(method: Node, scope: Scope) -> Iterator[tuple[Node, JavaType]]:
    for node in children(part(method, "parameters")):
        if node.type == "spread_parameter":
            *_, type, declarator = children(node)
            yield part(declarator, "name"), ArrayType(scope.type(type))
        else:
            yield part(node, "name"), scope.type(part(node, "type"), node.child_by_field_name("dimensions"))
