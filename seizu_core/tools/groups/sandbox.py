"""The sandbox__* tools."""

from seizu_core.tools.tool import Group

GROUP = Group("sandbox")
