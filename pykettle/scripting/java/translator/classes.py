"""A user's class as a JavaScript class.

Java's constructors are overloaded and call one another, so each becomes a static function that takes the class to
make an instance of, the outer instance, and its own parameters.
"""

import json
from collections.abc import Iterable, Iterator

from tree_sitter import Node

from pykettle.scripting.java.translator import expressions, members, statements
from pykettle.scripting.java.translator.declarations import FIELDS, UserClass, parameters_of
from pykettle.scripting.java.translator.scope import Function, Scope
from pykettle.scripting.java.translator.syntax import CompileError, children, part
from pykettle.scripting.java.translator.values import Value, default_of
from pykettle.scripting.java.types import VOID, Member


def definitions(classes: Iterable[UserClass]) -> str:
    """These classes and those inside them, each after its supertypes."""
    everyone = list(_with_member_classes(classes))
    return "".join([_definition(cls) for cls in sorted(everyone, key=lambda cls: len(cls.ancestors))])


def _with_member_classes(classes: Iterable[UserClass]) -> Iterator[UserClass]:
    for cls in classes:
        yield cls
        yield from _with_member_classes(cls.member_classes.values())


def _definition(cls: UserClass) -> str:
    parent, *interfaces = cls.supertypes
    methods = [
        _constructor(cls, each) if each.name == "new" else _method(cls, each)
        for each in cls.declared
        if each.parameters is not None
    ]
    fields = [each for each in cls.declared if each.parameters is None]
    return (
        f"\nconst {cls.code} = J.derive(class extends {parent.code} {{{''.join(methods)}"
        f"\nstatic prepareClass() {{{_initialisers(cls, is_static=True)}}}"
        f"\nstatic prepare({cls.this}) {{{_initialisers(cls, is_static=False)}}}"
        f"\n}}, {json.dumps(cls.name)}, [{', '.join(each.code for each in interfaces)}]);"
    ) + "".join(
        f"\n{cls.code}{'' if each.static else '.prototype'}.{each.key} = {default_of(each.type)};" for each in fields
    )


def _initialisers(cls: UserClass, is_static: bool) -> str:
    scope, holder = cls.inside(is_static), cls.code if is_static else cls.this
    fields = {node: member for member, node in cls.nodes.items() if member.static == is_static}
    code = []
    for item in cls.body:
        if item.type == ("static_initializer" if is_static else "block"):
            code.append(statements.statement(children(item)[0] if is_static else item, scope))
        elif item.type == "enum_constant" and is_static:
            constant = f"{holder}.add({json.dumps(fields[item].name)}, {members.new(cls, item, scope).code})"
            code.append(f"{scope.mark(item)}{holder}.{fields[item].key} = {constant};")
        for node in item.children_by_field_name("declarator") if item.type in FIELDS else ():
            if node in fields and (start := node.child_by_field_name("value")):
                value = expressions.expect(start, fields[node].type, scope)
                code.append(f"{scope.mark(node)}{holder}.{fields[node].key} = {value.code};")
    return scope.function.declaring("".join(code))


def _parameters(node: Node, scope: Scope) -> str:
    return ", ".join(scope.declare(name, type) for name, type in parameters_of(node, scope))


def _method(cls: UserClass, method: Member) -> str:
    node = cls.nodes.get(method)
    if not node or not (body := node.child_by_field_name("body")):
        return ""
    scope = cls.inside(method.static, Function(method.type)).with_type_variables(node)
    parameters = _parameters(node, scope)
    code = scope.function.declaring(statements.sequence(children(body), scope))
    if method.type is not VOID and statements.may_run_off(body):
        raise CompileError(node, f"the method {method.name} can end without returning a value")
    return f"\n{'static ' * method.static}{method.key}({parameters}) {{ const {cls.this} = this; {code}}}"


def _constructor(cls: UserClass, constructor: Member) -> str:
    node = cls.nodes.get(constructor)
    scope = cls.inside(False, Function(bare_return=f"return {cls.this};"))
    body = children(part(node, "body")) if node else []
    first = body.pop(0) if body and body[0].type == "explicit_constructor_invocation" else None
    if node:
        parameters = _parameters(node, scope := scope.with_type_variables(node))
        given = members.arguments(first, scope) if first else []
    else:
        given = [Value(scope.new_name("given"), type) for type in constructor.parameters or ()]
        parameters = ", ".join(value.code for value in given)
    delegates = first is not None and part(first, "constructor").type == "this"
    place = first or node or cls.node
    made = members.construction(cls if delegates else cls.supertypes[0], given, place, scope, "target")
    preparation = f"{cls.this}.{cls.outer_key} = outer;" * bool(cls.outer) + f"{cls.code}.prepare({cls.this});"
    code = f"{scope.mark(place)}ready({cls.code}); const {cls.this} = {made}; {'' if delegates else preparation}"
    code = scope.function.declaring(code + statements.sequence(body, scope))
    return f"\nstatic {constructor.key}(target, outer, {parameters}) {{{code} return {cls.this}; }}"
