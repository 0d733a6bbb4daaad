"""Makes the archives and packages from each platform's installed files, and prints what it made."""

import argparse
from pathlib import Path

from archives import share_addon_binaries, write_archive
from nuget_package import write_nuget_package
from python_wheel import write_wheel
from stage import Stage
from unity_package import TARGETS, write_unity_package


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--version", required=True)
    parser.add_argument("--output", type=Path, required=True, help="an empty folder")
    parser.add_argument("stages", type=Path, nargs="+", help="folders that are named after their platforms")
    args = parser.parse_args()
    stages, output = [Stage(folder.resolve()) for folder in args.stages], args.output.resolve()

    share_addon_binaries(stages)
    for stage in stages:
        needs = "" if stage.is_windows else " (needs glibc {}.{})".format(*stage.glibc())
        print(f"{write_archive(stage, args.version, output)}{needs}")
        print(write_wheel(stage, args.version, output))
    print(write_nuget_package(stages, args.version, output))
    if any(stage.platform in TARGETS for stage in stages):
        print(write_unity_package(stages, args.version, output))


if __name__ == "__main__":
    main()
