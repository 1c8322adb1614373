"""Builds the command into the wheel. GOOS and GOARCH choose another platform than this one."""

import os
import shutil
import subprocess
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

PLATFORMS = {
    "linux/amd64": "linux_x86_64",
    "linux/arm64": "linux_aarch64",
    "darwin/amd64": "macosx_12_0_x86_64",
    "darwin/arm64": "macosx_12_0_arm64",
    "windows/amd64": "win_amd64",
    "windows/arm64": "win_arm64",
}


class CommandHook(BuildHookInterface):  # type: ignore[type-arg]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if shutil.which("go") is None:
            raise RuntimeError("building nearby needs Go on the PATH; install it, or install a wheel")
        target = "/".join(subprocess.check_output(["go", "env", "GOOS", "GOARCH"], text=True).split())
        if target not in PLATFORMS:
            raise RuntimeError(f"there is no wheel for {target}, only for {', '.join(PLATFORMS)}")
        self.scratch = tempfile.TemporaryDirectory()
        command = Path(self.scratch.name, "nearby.exe" if target.startswith("windows") else "nearby")
        subprocess.run(
            ["go", "build", "-ldflags=-s -w", "-o", command, "./cmd/nearby"],
            cwd=Path(self.root).parent,
            env=os.environ | {"CGO_ENABLED": "0"},
            check=True,
        )
        build_data["force_include"][str(command)] = f"nearby/bin/{command.name}"
        build_data["pure_python"] = False
        build_data["tag"] = f"py3-none-{PLATFORMS[target]}"

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        self.scratch.cleanup()
