"""A Godot project in a temporary folder, with the add-on in it."""

import json
import os
import re
import shutil
import subprocess
from pathlib import Path

HERE = Path(__file__).resolve().parent
SETTINGS = """config_version=5

[application]
config/name="test"
run/flush_stdout_on_print=true

[rendering]
renderer/rendering_method="gl_compatibility"
"""
COMPLAINT = re.compile(r"^.*\b(?:ERROR|WARNING):.*", re.MULTILINE)
# Xvfb has no vertical blank.
OF_THE_MACHINE = ["Could not set V-Sync mode"]


class Project:
    def __init__(self, folder):
        self.path = folder / "project"
        # Godot's settings and user:// go here.
        self.home = folder / "home"
        self.user = self.home / "godot" / "app_userdata" / "test"

    def create(self):
        shutil.copytree(os.environ["OWSTREAM_GODOT_ADDON"], self.path / "addons" / "owstream")
        self.write("project.godot", SETTINGS)
        # Godot 4.6 may crash as it quits from the headless import in which it first finds any extension.
        self.write(".godot/extension_list.cfg", "res://addons/owstream/owstream.gdextension\n")
        return self

    def add_test_scripts(self):
        for script in HERE.rglob("*.gd"):
            self.write(Path("tests") / script.relative_to(HERE), script.read_text(encoding="utf-8"))

    def write(self, name, content):
        (self.path / name).parent.mkdir(parents=True, exist_ok=True)
        (self.path / name).write_bytes(content if isinstance(content, bytes) else content.encode())

    def owstream(self, *arguments):
        command = [os.environ["OWSTREAM_CLI"], *map(str, arguments)]
        process = subprocess.run(command, cwd=self.path, capture_output=True, text=True, check=False)
        assert process.returncode == 0, process.stderr
        return process.stdout

    def godot(self, *arguments, window=False, expect=(), allow=(), status=0, cwd=None):
        """Returns the output. Each error or warning must match one of `expect`, which must all come, or of `allow`."""
        command = [os.environ["OWSTREAM_GODOT"], "--headless"]
        if window:
            command = ["xvfb-run", "-a", command[0], "--rendering-driver", "opengl3", "--audio-driver", "Dummy"]
        folders = dict.fromkeys(["XDG_DATA_HOME", "XDG_CONFIG_HOME", "XDG_CACHE_HOME"], str(self.home))
        process = subprocess.run(
            [*command, *map(str, arguments)],
            cwd=cwd or self.path,
            env={**os.environ, **folders, "GODOT_SILENCE_ROOT_WARNING": "1"},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            errors="replace",
            timeout=180,
            check=False,
        )
        output = re.sub(r"\x1b\[[\d;]*m", "", process.stdout)
        complaints = COMPLAINT.findall(output)
        allowed = [*expect, *allow, *OF_THE_MACHINE]
        assert not [line for line in complaints if not any(re.search(each, line) for each in allowed)], output
        for pattern in expect:
            assert any(re.search(pattern, line) for line in complaints), f"Nothing matches {pattern}:\n{output}"
        assert process.returncode == status, output
        return output

    def run(self, script, window=False, expect=(), status=0, options=(), **arguments):
        """Runs a script that extends case.gd, in a new process, and returns its `result`."""
        output = self.godot(
            *options,
            *("-s", f"res://tests/{script}", "--", json.dumps(arguments)),
            window=window,
            expect=expect,
            status=status,
        )
        found = re.search(r"^RESULT (.*)", output, re.MULTILINE)
        assert found, output
        return json.loads(found[1])

    def bake(self, scene="level.tscn", **options):
        return self.godot("-s", "addons/owstream/bake/command.gd", "--", scene, **options)
