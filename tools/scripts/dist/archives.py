"""The archive of each platform."""

import shutil
import tarfile
import zipfile
from pathlib import Path

from stage import Stage, licences_of


def share_addon_binaries(stages: list[Stage]) -> None:
    """Gives each platform's add-on the binaries of all, and their licences, so that a project exports to any."""
    binaries = {file.relative_to(stage.addon): file for stage in stages for file in (stage.addon / "bin").rglob("*")}
    licences = {Path("licenses", name): file for name, file in licences_of(stages).items()}
    for stage in stages:
        for name, file in (binaries | licences).items():
            if file.is_file() and file != stage.addon / name:
                (stage.addon / name).parent.mkdir(parents=True, exist_ok=True)
                shutil.copy(file, stage.addon / name)


def without_owner(member: tarfile.TarInfo) -> tarfile.TarInfo:
    member.uid = member.gid = 0
    member.uname = member.gname = ""
    return member


def write_archive(stage: Stage, version: str, output: Path) -> Path:
    name = f"owstream-{version}-{stage.platform}"
    if stage.is_windows:
        path = output / f"{name}.zip"
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as zipped:
            for file in sorted(stage.folder.rglob("*")):
                zipped.write(file, name / file.relative_to(stage.folder))
    else:
        path = output / f"{name}.tar.gz"
        with tarfile.open(path, "w:gz", compresslevel=6) as tar:
            tar.add(stage.folder, name, filter=without_owner)
    return path
