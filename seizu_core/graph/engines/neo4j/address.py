"""Parse a Bolt URI, whose path may name a database: bolt://host:7687/security."""

from urllib.parse import quote, unquote, urlsplit

from msgspec import Struct

from seizu_core.util.errors import SettingsError

_SCHEMES = [base + tls for base in ("bolt", "neo4j") for tls in ("", "+s", "+ssc")]


class Address(Struct, frozen=True):
    uri: str
    database: str | None

    @classmethod
    def parse(cls, text: str, default_database: str = "") -> "Address":
        if "@" in text:
            raise SettingsError(
                "A Neo4j URI must not hold a user or password, since sessions store it.",
                hint="Use NEO4J_USER and NEO4J_PASSWORD, or `seizu keys set neo4j`.",
            )
        try:
            parts = urlsplit(text)
            valid = parts.scheme in _SCHEMES and parts.hostname and parts.port != 0
        except ValueError:
            valid = False
        if not valid:
            raise SettingsError(
                f"{text!r} is not a Bolt URI.",
                hint=f"Write it as bolt://host:7687, with a scheme from {', '.join(_SCHEMES)}.",
            )
        database = unquote(parts.path.strip("/")) or default_database or None
        return cls(parts._replace(path="", fragment="").geturl(), database)

    def __str__(self) -> str:
        return urlsplit(self.uri)._replace(path=quote(self.database or "")).geturl()
