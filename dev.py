"""Run a command in the project's own environment, which is made on first use.

python dev.py xpusim matrix zoo:yolov4_tiny
python dev.py pytest
"""

import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / ".venv"
PROGRAMS = ENVIRONMENT / ("Scripts" if os.name == "nt" else "bin")
# Running xpusim needs none of the tools, so a first run installs less.
EXTRAS = {"xpusim": "", "pytest": "test"}
ALL_EXTRAS = "test,lint,benchmarks"


def install(extras: str) -> None:
    project = (ROOT / "pyproject.toml").read_bytes()
    stamp = ENVIRONMENT / f"installed-{extras}"
    stamps = (stamp, ENVIRONMENT / f"installed-{ALL_EXTRAS}")
    if any(file.exists() and file.read_bytes() == project for file in stamps):
        return
    print(f"installing into {ENVIRONMENT}", file=sys.stderr)
    if not ENVIRONMENT.exists():
        venv.create(ENVIRONMENT, with_pip=True)
    requirement = f"{ROOT}[{extras}]" if extras else str(ROOT)
    pip = [str(PROGRAMS / "python"), "-m", "pip", "install", "--quiet", "--editable", requirement]
    if subprocess.call(pip, stdout=sys.stderr):
        sys.exit("the installation failed; pip's reason is above")
    stamp.write_bytes(project)


def main(command: list[str]) -> int:
    if not command:
        sys.exit(__doc__)
    install(EXTRAS.get(command[0], ALL_EXTRAS))
    os.environ["PATH"] = f"{PROGRAMS}{os.pathsep}{os.environ['PATH']}"
    try:
        return subprocess.call([str(PROGRAMS / command[0]), *command[1:]])
    except KeyboardInterrupt:
        return 130


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
