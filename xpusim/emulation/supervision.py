"""Runs a command as if nothing stood between it and its caller. Linux only."""

import ctypes
import os
import resource
import signal
import subprocess
from collections.abc import Mapping, Sequence

_PR_SET_PDEATHSIG = 1
_FROM_TERMINAL = 0x80  # SI_KERNEL: the terminal has signalled the whole group, the command too.
_FORWARDED = {
    *(signal.SIGHUP, signal.SIGINT, signal.SIGQUIT, signal.SIGTERM),
    *(signal.SIGUSR1, signal.SIGUSR2, signal.SIGALRM, signal.SIGABRT),
}


def run_command(command: Sequence[str], environment: Mapping[str, str]) -> int:
    """The exit status, or minus the signal that killed it. Signals sent to us go on to it."""
    prctl = ctypes.CDLL(None).prctl
    previous_mask = signal.pthread_sigmask(signal.SIG_BLOCK, ())

    def prepare_child() -> None:
        prctl(_PR_SET_PDEATHSIG, int(signal.SIGKILL))  # The one signal that cannot be forwarded.
        signal.pthread_sigmask(signal.SIG_SETMASK, previous_mask)

    watched = {*_FORWARDED, signal.SIGCHLD}
    signal.pthread_sigmask(signal.SIG_BLOCK, watched)
    try:
        child = subprocess.Popen(
            command, env=environment, close_fds=False, preexec_fn=prepare_child
        )
        while (status := child.poll()) is None:
            # The timeout covers a host program in which another thread swallows SIGCHLD.
            received = signal.sigtimedwait(watched, 0.2)
            if received and received.si_signo in _FORWARDED and _is_ours_alone(received):
                child.send_signal(received.si_signo)
        while signal.sigtimedwait(watched, 0):  # They were meant for the command.
            pass
        return status
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, previous_mask)


def _is_ours_alone(received: signal.struct_siginfo) -> bool:
    # A terminal that hangs up tells only the leader of its session.
    return received.si_code != _FROM_TERMINAL or received.si_signo == signal.SIGHUP


def die_by(number: int) -> None:
    """End this process as the command ended, but leave no core file of our own."""
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    if number != signal.SIGKILL:
        signal.signal(number, signal.SIG_DFL)
    os.kill(os.getpid(), number)
