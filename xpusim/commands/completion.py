"""Shell completion of commands, options, platforms and files."""

import argparse
from pathlib import Path

import shtab

from xpusim.driver_versions.platforms import all_platforms


def completion_script(parser: argparse.ArgumentParser, shell: str) -> str:
    """This narrows the parser's choices, so do not parse with it afterwards."""
    _describe_values(parser)
    return shtab.complete(parser, shell)


def _describe_values(parser: argparse.ArgumentParser) -> None:
    for action in parser._actions:
        if isinstance(action, argparse._SubParsersAction):
            for subparser in action.choices.values():
                _describe_values(subparser)
        elif action.dest == "platform":
            action.choices = [platform.name for platform in all_platforms()]
        elif action.type is Path or not (action.option_strings or action.choices):
            action.__dict__["complete"] = shtab.FILE
