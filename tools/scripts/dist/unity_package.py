"""A folder in the layout of a Unity package: the C# binding, and the library for Unity's desktop platforms."""

import json
import shutil
import uuid
from pathlib import Path

from stage import ROOT, Stage, licences_of

NAME = "org.owstream.owstream"
# The editor's system, and the player's platform. Unity has no desktop player for Linux on Arm.
TARGETS = {"linux-x86_64": ("Linux", "Linux64"), "windows-x86_64": ("Windows", "Win64")}
PLUGIN_IMPORTER = """\
PluginImporter:
  serializedVersion: 2
  isPreloaded: 0
  isOverridable: 0
  platformData:
  - first:
      Any:
    second:
      enabled: 0
      settings: {{}}
  - first:
      Editor: Editor
    second:
      enabled: 1
      settings:
        CPU: x86_64
        DefaultValueInitialized: true
        OS: {}
  - first:
      Standalone: {}
    second:
      enabled: 1
      settings:
        CPU: x86_64
"""


def write_meta(package: Path, asset: Path, settings: str) -> None:
    """Unity ignores a file of a read-only package that has none. A GUID follows from the path, so upgrades keep it."""
    guid = uuid.uuid5(uuid.NAMESPACE_URL, f"{NAME}/{asset.relative_to(package).as_posix()}").hex
    asset.with_name(f"{asset.name}.meta").write_text(f"fileFormatVersion: 2\nguid: {guid}\n{settings}")


def write_unity_package(stages: list[Stage], version: str, output: Path) -> Path:
    stages = [stage for stage in stages if stage.platform in TARGETS]
    package, binding = output / NAME, ROOT / "bindings/csharp"
    (definition,) = binding.glob("*.asmdef")
    plugins = {package / "Plugins" / stage.platform / stage.library.name: stage for stage in stages}

    files = {package / "Runtime" / file.name: file for file in [definition, *binding.glob("*.cs")]}
    files |= {path: stage.library for path, stage in plugins.items()}
    # Unity does not import a folder whose name ends in a tilde.
    files |= {package / "Licenses~" / name: file for name, file in licences_of(stages).items()}
    files[package / "LICENSE.md"] = ROOT / "LICENSE"
    for path, file in files.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(file, path)
    manifest = {"name": NAME, "version": version, "displayName": "owstream", "description": "Headless world streaming"}
    (package / "package.json").write_text(json.dumps(manifest | {"unity": "2021.2", "license": "MIT"}, indent=2) + "\n")

    for asset in sorted(package.rglob("*")):
        if asset in plugins:
            write_meta(package, asset, PLUGIN_IMPORTER.format(*TARGETS[plugins[asset].platform]))
        elif not asset.is_relative_to(package / "Licenses~"):
            write_meta(package, asset, "folderAsset: yes\n" if asset.is_dir() else "")
    return package
