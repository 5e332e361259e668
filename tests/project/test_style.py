"""The source uses ordinary constructs."""

import ast

from support.repo import CHECKOUT

PREDICATES = {"bool", "any", "all", "isinstance", "startswith", "endswith", "exists"}


def is_truth_value(node):
    match node:
        case ast.Compare() | ast.UnaryOp(op=ast.Not()):
            return True
        case ast.Call(func=ast.Name(id=name) | ast.Attribute(attr=name)):
            return name in PREDICATES
        case ast.BinOp():
            return is_truth_value(node.left) or is_truth_value(node.right)
    return False


def uses_truth_as_a_number(node):
    match node:
        # Only padding is repeated by a variable, so for other text that variable is a flag.
        case ast.BinOp(ast.Constant(str(text)), ast.Mult(), ast.Name() | ast.Attribute()):
            return not text.isspace()
        case ast.BinOp(left=ast.JoinedStr(), op=ast.Mult()):
            return True
        case ast.BinOp(op=ast.Mult()):
            return is_truth_value(node)
        case ast.Slice():
            return is_truth_value(node.lower) or is_truth_value(node.upper)
        case ast.Subscript():
            return is_truth_value(node.slice)
    return False


def test_nothing_is_multiplied_sliced_or_indexed_by_a_truth_value():
    found = [
        f"{path.relative_to(CHECKOUT)}:{node.lineno}"
        for path in (CHECKOUT / "core").rglob("*.py")
        for node in ast.walk(ast.parse(path.read_bytes()))
        if uses_truth_as_a_number(node)
    ]
    assert not found, f"write `x if condition else ...`, or a plain `if`, in {found}"
