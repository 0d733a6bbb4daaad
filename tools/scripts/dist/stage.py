"""One platform's installed files, from which every archive and package is made."""

import re
import subprocess
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[3]


@dataclass(frozen=True)
class Stage:
    """A folder that is named after its platform, such as linux-x86_64."""

    folder: Path

    @property
    def platform(self) -> str:
        return self.folder.name

    @property
    def is_windows(self) -> bool:
        return self.platform.startswith("windows-")

    @property
    def library(self) -> Path:
        return self.folder / ("bin/owstream.dll" if self.is_windows else "lib/libowstream.so")

    @property
    def command(self) -> Path:
        return self.folder / ("bin/owstream.exe" if self.is_windows else "bin/owstream")

    @property
    def licences(self) -> Path:
        return self.folder / "share/owstream/licenses"

    @property
    def addon(self) -> Path:
        return self.folder / "share/owstream/godot/addons/owstream"

    def glibc(self) -> tuple[int, int]:
        """The oldest version that has all that the library and the command take from it. For Linux."""
        command = ["readelf", "--version-info", str(self.library), str(self.command)]
        versions = re.findall(r"Name: GLIBC_(\d+)\.(\d+)", subprocess.check_output(command, text=True))
        return max((int(major), int(minor)) for major, minor in versions)


def licences_of(stages: list[Stage]) -> dict[str, Path]:
    """The licence files of a package that serves several platforms, by their names."""
    return {file.name: file for stage in stages for file in sorted(stage.licences.iterdir())}
