import shutil
import signal
import subprocess
import sys
import time

import psutil
import pytest

import xpusim
from xpusim.cli import COMMANDS


def test_every_public_name_exists():
    assert all(getattr(xpusim, name).__name__ == name for name in xpusim.__all__)


def test_version(cli):
    assert cli("--version").out == f"xpusim {xpusim.__version__}\n"


@pytest.mark.parametrize("command", COMMANDS)
def test_help_loads_no_large_library(command, cli_process):
    result = cli_process(command, "--help", env={"PYTHONPROFILEIMPORTTIME": "1"})
    imported = {line.rpartition("|")[2].strip() for line in result.stderr.splitlines()}
    assert result.stdout.startswith(f"usage: xpusim {command}")
    assert imported.isdisjoint({"numpy", "onnx", "openvino", "pydantic"})


@pytest.mark.skipif(not shutil.which("bash"), reason="needs bash")
def test_completion_offers_platforms(cli):
    script = f"""{cli("--completion", "bash").out}
        COMP_WORDS=(xpusim matrix --platform lnl); COMP_CWORD=3
        _shtab_xpusim; echo ${{COMPREPLY[@]}}"""
    offered = subprocess.run(["bash"], input=script, capture_output=True, text=True).stdout
    assert offered.split() == ["lnl-npu", "lnl-gpu"]


def test_a_name_cannot_steer_the_terminal(cli):
    assert "\x1b" not in cli("matrix", "\x1b[2Jmodel.onnx").err


@pytest.mark.skipif(sys.platform == "win32", reason="sends a POSIX signal")
def test_ctrl_c_stops_a_matrix_and_its_workers(tmp_path):
    models = [f"zoo:resnet50:seed={seed}" for seed in range(200)]
    command = [sys.executable, "-m", "xpusim", "matrix", *models, "-o", tmp_path / "out.json"]
    process = psutil.Popen(
        command,
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    while not (workers := process.children()) and process.poll() is None:
        time.sleep(0.05)
    time.sleep(0.3)
    process.send_signal(signal.SIGINT)
    errors = process.communicate()[1]
    assert (process.returncode, errors.splitlines()[-1]) == (130, "xpusim: interrupted")
    assert "Traceback" not in errors
    assert psutil.wait_procs(workers, timeout=10)[1] == []
    assert list(tmp_path.iterdir()) == []
