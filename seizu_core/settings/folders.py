"""Find where Seizu keeps its files."""

import os
from pathlib import Path

from msgspec import Struct


class Folders(Struct, frozen=True):
    config: Path
    data: Path
    cache: Path

    @classmethod
    def locate(cls, home: str | Path | None = None) -> "Folders":
        if home := home or os.environ.get("SEIZU_HOME"):
            root = Path(home).expanduser().absolute()
            return cls(root, root, root / "cache")
        from platformdirs import PlatformDirs

        usual = PlatformDirs("seizu", appauthor=False)
        return cls(usual.user_config_path, usual.user_data_path, usual.user_cache_path)

    @property
    def config_file(self) -> Path:
        return self.config / "config.toml"

    @property
    def database(self) -> Path:
        return self.data / "seizu.db"

    @property
    def graphs(self) -> Path:
        return self.data / "graphs"

    @property
    def locks(self) -> Path:
        return self.data / "locks"
