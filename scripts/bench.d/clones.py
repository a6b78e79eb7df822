"""Private copies of the real repositories, which are in the folder that the second word names."""

import subprocess
import sys
from pathlib import Path


def git(place: Path, *arguments: str) -> str:
    command = ["git", "-C", str(place), *arguments]
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def place_of(name: str) -> Path:
    """The clone of `owner/name`."""
    return Path(sys.argv[2], name.replace("/", "+"), "repo")


def borrow(name: str, folder: Path, *flags: str) -> Path:
    """Makes `folder/repo`, which has the objects of the clone."""
    git(folder, "clone", "-q", "--shared", *flags, str(place_of(name)), "repo")
    return folder / "repo"


def leave_out_submodules(repository: Path, commit: str) -> None:
    """No test needs one, so none is fetched."""
    for line in git(repository, "log", "-p", "--format=", commit, "--", ".gitmodules").splitlines():
        if line.startswith('+[submodule "'):
            git(repository, "config", "submodule." + line.split('"')[1] + ".update", "none")
