"""The demo's vault. It is filled when it is first read, and its dates move with the calendar."""

import re
from datetime import UTC, datetime, timedelta

from seizu_core import __version__
from seizu_core.extensions.plugins import bundled_folder
from seizu_core.knowledge.vaults import DEMO_VAULT
from seizu_core.store.counters import count_of, count_up
from seizu_core.store.database import Database
from seizu_core.store.documents import Documents
from seizu_core.store.reach import Reach
from seizu_core.text import timestamp


def demo_files() -> dict[str, bytes]:
    folder, today = bundled_folder() / "security-graph" / "vault", datetime.now(UTC).date()

    def dated(offset: re.Match[bytes]) -> bytes:
        return (today + timedelta(days=int(offset[1] or 0))).isoformat().encode()

    return {
        path.relative_to(folder).as_posix(): re.sub(
            rb"\{\{today([-+]\d+)?\}\}", dated, path.read_bytes()
        )
        for path in sorted(folder.rglob("*.*"))
    }


def fill_demo(database: Database) -> None:
    edition = f"demo:{__version__}:{datetime.now(UTC).date()}"
    if count_of(database, edition):
        return
    from seizu_core.knowledge.ingest import prepare, save

    prepared = {name: prepare(name, content) for name, content in demo_files().items()}
    with database.transaction():
        documents = Documents(database)
        gone = [d for d in documents.listed(Reach((DEMO_VAULT,))) if d.name not in prepared]
        for each_gone in gone:
            documents.set_trashed(each_gone, True, timestamp())
        documents.destroy_trashed([d.id for d in gone])
        for each in prepared.values():
            save(database, DEMO_VAULT, each, "Seizu", origin=DEMO_VAULT)
        count_up(database, edition)
