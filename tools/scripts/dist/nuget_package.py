"""The NuGet package: the C# binding, and the library of every platform."""

import shutil
import subprocess
import tempfile
from pathlib import Path

from stage import ROOT, Stage, licences_of

RUNTIMES = {"linux-x86_64": "linux-x64", "linux-aarch64": "linux-arm64", "windows-x86_64": "win-x64"}
# The SDK has all that the package refers to, so nothing is downloaded.
NO_SOURCES = "<configuration><packageSources><clear /></packageSources></configuration>\n"


def write_nuget_package(stages: list[Stage], version: str, output: Path) -> Path:
    """Needs `dotnet` on the PATH."""
    files = {file.name: file for file in (ROOT / "bindings/csharp").glob("*.cs")}
    files |= {f"licenses/{name}": file for name, file in licences_of(stages).items()}
    files |= {f"runtimes/{RUNTIMES[stage.platform]}/native/{stage.library.name}": stage.library for stage in stages}
    files["Owstream.csproj"] = Path(__file__).with_name("Owstream.csproj")
    with tempfile.TemporaryDirectory() as scratch:
        for name, file in files.items():
            Path(scratch, name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(file, Path(scratch, name))
        Path(scratch, "nuget.config").write_text(NO_SOURCES)
        options = ["--configuration=Release", "--disable-build-servers", "--verbosity=quiet", f"-p:Version={version}"]
        subprocess.run(["dotnet", "pack", *options, "--output", output], cwd=scratch, check=True)
    return output / f"Owstream.{version}.nupkg"
