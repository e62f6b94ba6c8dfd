"""The value of a scalar expression as a short formula, to show in place of a wrong one."""

from __future__ import annotations

from derive.context.setting import Setting
from derive.expression.tree import Node


def simplest_form(tree: Node, setting: Setting) -> Node | None:
    return None
