"""Pytrees: tensors in nested tuples, named or plain. None is an absent optional part."""

from collections.abc import Callable
from typing import Any, cast

from torch import Tensor


def tree_leaves(tree: Any) -> list[Any]:
    """The tensors in depth-first order."""
    if isinstance(tree, tuple):
        return [leaf for child in tree for leaf in tree_leaves(child)]
    return [] if tree is None else [tree]


def tree_map[Tree](function: Callable[[Tensor], Any], tree: Tree) -> Tree:
    if isinstance(tree, tuple):
        return cast(Tree, tuple.__new__(type(tree), [tree_map(function, child) for child in tree]))
    return tree if tree is None else cast(Tree, function(cast(Tensor, tree)))
