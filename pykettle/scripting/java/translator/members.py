"""Names, fields, calls and `new`."""

from collections.abc import Sequence

from tree_sitter import Node

from pykettle.scripting.java.library.catalog import by_key, find
from pykettle.scripting.java.translator import classes, expressions
from pykettle.scripting.java.translator.declarations import UserClass
from pykettle.scripting.java.translator.overloads import Call, choose
from pykettle.scripting.java.translator.scope import Scope, dotted
from pykettle.scripting.java.translator.syntax import CompileError, children, part, text
from pykettle.scripting.java.translator.values import Value, is_string
from pykettle.scripting.java.types import ANY_ARRAY, INT, NULL, THIS, ArrayType, JavaClass, JavaType, Member, Primitive

# What a name with dots may stand for: a value, a class, or so far only the start of a package's name.
Meaning = Value | JavaClass | str


def name(node: Node, scope: Scope) -> Value:
    meaning = _meaning(node, scope)
    if isinstance(meaning, JavaClass):
        raise CompileError(node, f"{meaning.name} is a class, not a value")
    if isinstance(meaning, str):
        raise scope.unit.unknown(node, meaning)
    return meaning


def _meaning(node: Node, scope: Scope) -> Meaning:
    if node.type == "identifier":
        return _simple_name(node, scope)
    if node.type in ("this", "super"):
        if not scope.cls:
            raise CompileError(node, f"an expression has no {node.type}")
        this = scope.instance_of(scope.cls, node)
        return this if node.type == "this" else Value(this.code, scope.cls.supertypes[0])
    if node.type != "field_access":
        return expressions.expression(node, scope)
    owner, word = _meaning(part(node, "object"), scope), text(part(node, "field"))
    if isinstance(owner, str):
        return find(f"{owner}.{word}") or f"{owner}.{word}"
    if isinstance(owner, JavaClass) and word == "this":
        return scope.instance_of(owner, node)
    if isinstance(owner, Value) and isinstance(owner.type, ArrayType) and word == "length":
        return Value(f"{owner.code}.length", INT)
    cls = _class_of(owner, node)
    if field := cls.field(word):
        return _field(field, owner, node)
    if isinstance(owner, JavaClass) and (nested := cls.nested(word)):
        return nested
    if cls.has_member(word):
        raise CompileError(node, f"{word} is a method, so it needs ()")
    raise scope.no_member(node, cls, "field", word)


def _simple_name(node: Node, scope: Scope) -> Meaning:
    word = text(node)
    for place in scope.outward():
        if word in place.variables:
            return place.variables[word]
        if place.cls and (field := place.cls.field(word)):
            return _field(field, place.cls if field.static else scope.instance_of(place.cls, node), node)
    for cls in scope.unit.static_imports(word):
        if field := cls.field(word):
            return _field(field, cls, node)
    found = scope.find_class(word)
    return found if isinstance(found, JavaClass) else word


def _class_of(owner: Value | JavaClass, node: Node) -> JavaClass:
    type = owner.type if isinstance(owner, Value) else owner
    if isinstance(type, Primitive) or type is NULL:
        raise CompileError(node, f"{type.name} has no fields or methods")
    return by_key("Object") if isinstance(type, ArrayType) else type


def _holder(member: Member, owner: Value | JavaClass, node: Node, scope: Scope | None = None) -> str:
    """Code for the object or the class that has a member."""
    if not member.static:
        if isinstance(owner, JavaClass):
            raise CompileError(node, f"{member.name} is not static, so it needs an instance of {owner.name}")
        return owner.code
    cls = member.owner
    if isinstance(cls, UserClass):
        code = f"ready({cls.code})" if cls.has_static_state else cls.code
    else:
        code = (
            _class_of(owner, node).code
            if isinstance(owner, JavaClass) and not isinstance(owner, UserClass) and not cls.is_interface
            else cls.code
        )
    return f"({owner.code}, {code})" if isinstance(owner, Value) and "(" in owner.code else code


def _field(field: Member, owner: Value | JavaClass, node: Node) -> Value:
    is_constant = field.constant or (field.static and not isinstance(field.owner, UserClass))
    return Value(f"{_holder(field, owner, node)}.{field.key}", field.type, is_constant)


def call(node: Node, scope: Scope) -> Value:
    word, qualifier = text(part(node, "name")), node.child_by_field_name("object")
    owner = _meaning(qualifier, scope) if qualifier else _class_with(word, node, scope)
    if isinstance(owner, str):
        raise scope.unit.unknown(node, owner)
    cls, given = _class_of(owner, node), arguments(node, scope)
    chosen = _chosen(cls, word, cls.methods(word), given, node, scope)
    method, codes = chosen.member, chosen.arguments
    if not qualifier and not method.static:
        owner = scope.instance_of(cls, node)
    if qualifier and qualifier.type == "super" and isinstance(owner, Value) and not method.static:
        code = f"{cls.code}.prototype.{method.key}.call({', '.join([owner.code, *codes])})"
    else:
        code = f"{_holder(method, owner, node)}.{method.key}({', '.join(codes)})"
    is_array = isinstance(owner, Value) and isinstance(owner.type, ArrayType)
    type: JavaType = method.type
    if isinstance(owner, Value) and (type is THIS or (is_array and word == "clone")):
        type = owner.type
    reads_a_row = word == "getString" and method.owner in map(by_key, ("FieldHelper", "RowMeta"))
    makes_text = isinstance(owner, Value) and (owner.fresh or cls is by_key("StringBuilder")) and word != "intern"
    return Value(
        code, given[0].type if type is ANY_ARRAY else type, fresh=reads_a_row or (makes_text and is_string(type))
    )


def _class_with(method: str, node: Node, scope: Scope) -> JavaClass:
    around = [place.cls for place in scope.outward() if place.cls]
    for cls in (*around, *scope.unit.static_imports(method)):
        if cls.methods(method):
            return cls
    if any(name in (method, "*") for _, name in scope.unit.static_owners):
        raise scope.unit.unknown(node, method)
    if around and method in _UNPROVIDED_IN_A_STEP:
        raise scope.no_member(node, around[-1], "method", method)
    raise CompileError(node, f"there is no method {method}")


def arguments(node: Node, scope: Scope) -> list[Value]:
    return [expressions.expression(each, scope) for each in children(node.child_by_field_name("arguments"))]


def _chosen(
    cls: JavaClass, word: str, candidates: Sequence[Member], given: Sequence[Value], node: Node, scope: Scope
) -> Call:
    if chosen := choose(candidates, given):
        return chosen
    signature = f"({', '.join(value.type.name.rpartition('.')[2] for value in given)})"
    if isinstance(cls, UserClass) and (word == "new" or any(member.owner is cls for member in candidates)):
        raise CompileError(
            node, f"{cls.name} has no {'constructor ' if word == 'new' else f'method {word}'}{signature}"
        )
    if word == "new":
        raise scope.unit.lacking(node, f"constructor {cls.name}{signature}")
    raise scope.no_member(node, cls, "method", word + signature * bool(candidates))


def creation(node: Node, scope: Scope) -> Value:
    if node.children[0].type != "new":
        raise scope.unit.lacking(node, f"form outer.new {dotted(part(node, 'type'))}()")
    return new(scope.class_at(part(node, "type")), node, scope)


def new(cls: JavaClass, node: Node, scope: Scope) -> Value:
    """An instance from a node that has arguments, and perhaps the body of an anonymous class."""
    if not children(node, "class_body"):
        code = construction(cls, arguments(node, scope), node, scope)
        return Value(code, cls, fresh=is_string(cls) or cls in map(by_key, ("Long", "Double")))
    anonymous = UserClass(f"{scope.cls.name if scope.cls else 'SC'}$1", node, scope.block(), cls, is_local=True)
    made = construction(anonymous, arguments(node, scope), node, scope)
    return Value(f"(() => {{ {classes.definitions([anonymous])} return {made}; }})()", anonymous)


def construction(cls: JavaClass, given: Sequence[Value], node: Node, scope: Scope, target: str = "") -> str:
    """A call of a constructor. `target` is the subclass whose instance it is to make, if it serves as `super(...)`."""
    if cls.is_interface and not target and not cls.constructors:
        raise CompileError(node, f"{cls.name} is an interface, so it has no constructor")
    if target and not cls.constructors and not given:
        return f"Reflect.construct({cls.code}, [], {target})"
    chosen = _chosen(cls, "new", cls.constructors, given, node, scope)
    codes = ", ".join(chosen.arguments)
    if isinstance(cls, UserClass):
        outer = "null"
        if cls.outer:
            outer = (
                "outer"
                if target and scope.cls and scope.cls.outer is cls.outer
                else scope.instance_of(cls.outer, node).code
            )
        return f"{cls.code}.{chosen.member.key}({target or cls.code}, {outer}, {codes})"
    if chosen.member.static:
        return f"{cls.code}.$new({codes})"
    return f"Reflect.construct({cls.code}, [{codes}], {target})" if target else f"new ({cls.code})({codes})"


# The methods that a User Defined Java Class inherits in Kettle and not here.
_UNPROVIDED_IN_A_STEP = frozenset(
    [
        "addResultFile",
        "addRowListener",
        "addStepListener",
        "decrementLinesRead",
        "decrementLinesWritten",
        "getClusterSize",
        "getErrorRowMeta",
        "getPartitionID",
        "getPartitionTargets",
        "getProcessed",
        "getRepartitioning",
        "getResultFiles",
        "getRowListeners",
        "getSlaveNr",
        "getSocketRepository",
        "getStatus",
        "getStatusDescription",
        "getStepDataInterface",
        "getStepListeners",
        "isDistributed",
        "isInitialising",
        "isPartitioned",
        "isSafeModeEnabled",
        "isUsingThreadPriorityManagment",
        "logSummary",
        "markStart",
        "markStop",
        "openRemoteInputStepSocketsOnce",
        "openRemoteOutputStepSocketsOnce",
        "removeRowListener",
        "rowsetInputSize",
        "rowsetOutputSize",
        "safeModeChecking",
        "setInputRowSets",
        "setOutputRowSets",
        "setStepListeners",
        "getInfoSteps",
        "getStepIOMeta",
        "wait",
        "notify",
        "notifyAll",
    ]
)
