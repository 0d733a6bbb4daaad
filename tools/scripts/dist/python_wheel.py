"""A wheel around a library that is built already. The package loads it through cffi, so it suits every Python."""

import base64
import hashlib
import shutil
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

import tomllib
from stage import ROOT, Stage


def tag_of(stage: Stage) -> str:
    if stage.is_windows:
        return "py3-none-win_amd64"
    major, minor = stage.glibc()
    return f"py3-none-manylinux_{major}_{minor}_{stage.platform.removeprefix('linux-')}"


def metadata(version: str) -> str:
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    lines = ["Metadata-Version: 2.1", f"Name: {project['name']}", f"Version: {version}"]
    lines += [f"Summary: {project['description']}", "License: MIT", f"Requires-Python: {project['requires-python']}"]
    lines += [f"Classifier: {classifier}" for classifier in project["classifiers"]]
    lines += [f"Requires-Dist: {requirement}" for requirement in project["dependencies"]]
    for extra, requirements in project["optional-dependencies"].items():
        lines += [f"Provides-Extra: {extra}", *(f'Requires-Dist: {one}; extra == "{extra}"' for one in requirements)]
    return "\n".join(lines) + "\n"


def assemble_package(stage: Stage, folder: Path) -> None:
    sources = [
        file for file in (ROOT / "bindings/python/owstream").iterdir() if file.suffix in (".py", ".pyi", ".typed")
    ]
    command: list[str | Path] = [sys.executable, "-B", ROOT / "bindings/generator/python_package.py"]
    command += ["--depfile", folder / "package.d", "--declarations", folder / "_declarations.py"]
    command += ["--library", stage.library, folder / f"libowstream{stage.library.suffix}", *sources]
    folder.mkdir()
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    (folder / "package.d").unlink()


def record_of(file: Path, top: Path) -> str:
    digest = base64.urlsafe_b64encode(hashlib.sha256(file.read_bytes()).digest()).decode().rstrip("=")
    return f"{file.relative_to(top).as_posix()},sha256={digest},{file.stat().st_size}\n"


def write_wheel(stage: Stage, version: str, output: Path) -> Path:
    tag = tag_of(stage)
    path = output / f"owstream-{version}-{tag}.whl"
    with tempfile.TemporaryDirectory() as scratch, zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as wheel:
        top = Path(scratch)
        scripts, info = top / f"owstream-{version}.data/scripts", top / f"owstream-{version}.dist-info"
        assemble_package(stage, top / "owstream")
        scripts.mkdir(parents=True)
        shutil.copy(stage.command, scripts)
        shutil.copytree(stage.licences, info / "licenses")
        (info / "METADATA").write_text(metadata(version), encoding="utf-8")
        (info / "WHEEL").write_text(f"Wheel-Version: 1.0\nGenerator: owstream\nRoot-Is-Purelib: false\nTag: {tag}\n")

        files = sorted(file for file in top.rglob("*") if file.is_file())
        (info / "RECORD").write_text("".join(record_of(file, top) for file in files) + f"{info.name}/RECORD,,\n")
        for file in [*files, info / "RECORD"]:
            wheel.write(file, file.relative_to(top))
    return path
