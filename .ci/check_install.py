"""Installs the committed tree from a wheel and from a git URL, and runs the main job from each.

The copy is read-only, lies outside the checkout, and has spaces and accents in its path.
"""

import os
import site
import stat
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
PIP = [sys.executable, "-m", "pip", "--quiet"]
COMMANDS = {
    "matrix zoo:yolov4_tiny": "rejected [1]",
    "matrix zoo:squeezenet --platform lnl-gpu --driver latest --format html": "</html>",
    "profile zoo:llama:size=1b": "critical path",
    "drivers": "32.0.100.2408",
}


def check(requirement: str, folder: Path) -> None:
    installed = folder / "déjà installé"
    subprocess.run([*PIP, "install", "--no-deps", "--target", installed, requirement], check=True)
    files = list(installed.rglob("*"))
    for file in files:
        file.chmod(file.stat().st_mode & ~stat.S_IWUSR)
    # -S leaves out the editable install, and the path brings back its dependencies.
    environment = os.environ | {
        "PYTHONPATH": os.pathsep.join([str(installed), *site.getsitepackages()]),
        "XDG_CACHE_HOME": str(folder / "cache"),
    }
    for words, expected in COMMANDS.items():
        command = [sys.executable, "-S", "-m", "xpusim", *words.split()]
        printed = subprocess.check_output(command, cwd=folder, env=environment, text=True)
        assert expected in printed, f"xpusim {words} printed:\n{printed[:2000]}"
    assert set(installed.rglob("*")) == set(files), "xpusim wrote into its own installation"


with tempfile.TemporaryDirectory() as name:
    work, url = Path(name), f"git+{ROOT.as_uri()}"
    clone = ["git", "clone", "--quiet", "--config", "core.symlinks=false", ROOT, work / "clone"]
    subprocess.run(clone, check=True)
    subprocess.run([*PIP, "wheel", "--no-deps", "--wheel-dir", work, work / "clone"], check=True)
    check(str(next(work.glob("*.whl"))), work / "from wheel")
    check(url, work / "from git")
print("installs from a wheel and from a git URL")
