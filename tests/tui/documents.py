"""Documents for the app's tests."""

import base64

EXCEPTION = """---
date: 2026-01-15
---
# Exception 7

Accepted by the security team.

## Reason

The bucket `backups` may stay public until March.
"""


async def add(client, vault, name, text):
    """From one origin, so that the same name again is a new version."""
    content = base64.b64encode(text.encode()).decode()
    added = {"vault": vault, "name": name, "content_base64": content, "origin": "here"}
    await client.call("vaults__add", added)
