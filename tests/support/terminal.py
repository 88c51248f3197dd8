"""The `seizu` command on a real pseudo-terminal."""

import os
import re

import pexpect
import pytest

from tests.support.command import SEIZU


@pytest.fixture
def terminal():
    children = []

    def spawned(*args, width=100, **env):
        env = os.environ | {"TERM": "xterm-256color"} | env
        children.append(
            pexpect.spawn(
                SEIZU,
                [*map(str, args)],
                env=env,
                dimensions=(24, width),
                encoding="utf-8",
                timeout=60,
            )
        )
        return children[-1]

    yield spawned
    for child in children:
        child.close(force=True)


def finished(child):
    raw = child.read()
    child.close()
    return raw, re.sub(r"\x1b\[[\d;?]*[A-Za-z]", "", raw)
