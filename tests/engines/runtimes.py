"""Builds and runs C# with Mono and with .NET."""

import os
import shutil

from project import ROOT, built, run

BINDING = ROOT / "bindings" / "csharp"
MCS = ["mcs", "-langversion:7.2", "-warnaserror", "-optimize"]
PROJECT = """<Project Sdk="Microsoft.NET.Sdk">
  <PropertyGroup>
    <TargetFramework>net$(BundledNETCoreAppTargetFrameworkVersion)</TargetFramework>
    <TreatWarningsAsErrors>true</TreatWarningsAsErrors>
    <NuGetAudit>false</NuGetAudit>
    <UseAppHost>false</UseAppHost>
    {properties}
  </PropertyGroup>
  <ItemGroup>{items}</ItemGroup>
</Project>
"""
NO_REGISTRY = "<configuration><packageSources><clear/></packageSources></configuration>"


class Runtime:
    """The binding, built once in `folder`. Programs are built without unsafe code, which a game does not need."""

    def __init__(self, folder):
        self.folder = folder
        self.library = self.build("Owstream.Managed", BINDING.glob("*.cs"), is_binding=True)

    def run(self, program, *arguments, finds_library=True, **options):
        env = {**os.environ, "LC_ALL": "C.UTF-8", "DOTNET_SYSTEM_GLOBALIZATION_INVARIANT": "1"}
        env["LD_LIBRARY_PATH"] = str(built("OWSTREAM_LIBRARY").parent) if finds_library else ""
        return run(self.command, program, *arguments, env=env, timeout=120, **options).stdout


class Mono(Runtime):
    command = "mono"

    def build(self, name, sources, is_binding=False):
        path = self.folder / f"{name}.{'dll' if is_binding else 'exe'}"
        options = ["-unsafe", "-target:library"] if is_binding else [f"-reference:{self.library}"]
        run(*MCS, *options, f"-out:{path}", *sources)
        return path


class Dotnet(Runtime):
    command = "dotnet"

    def build(self, name, sources, is_binding=False):
        project = self.folder / name / f"{name}.csproj"
        project.parent.mkdir()
        items = "".join(f'<Compile Include="{source}"/>' for source in sources)
        items += "" if is_binding else f'<Reference Include="{self.library}"/>'
        properties = "<AllowUnsafeBlocks>true</AllowUnsafeBlocks>" if is_binding else "<OutputType>Exe</OutputType>"
        project.write_text(PROJECT.format(properties=properties, items=items))
        project.with_name("nuget.config").write_text(NO_REGISTRY)
        env = {**os.environ, "DOTNET_CLI_TELEMETRY_OPTOUT": "1", "DOTNET_SYSTEM_GLOBALIZATION_INVARIANT": "1"}
        env |= {"DOTNET_CLI_HOME": str(self.folder), "DOTNET_CLI_WORKLOAD_UPDATE_NOTIFY_DISABLE": "1"}
        output = project.with_name("bin")
        run("dotnet", "build", project, "-c", "Release", "-o", output, "--disable-build-servers", env=env)
        return output / f"{name}.dll"


# Debian does not package .NET, so it is tested where it is on the PATH.
RUNTIMES = [Mono, *([Dotnet] if shutil.which("dotnet") else [])]
