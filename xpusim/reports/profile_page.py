"""A profile as one HTML page: a timeline, a roofline and the layers."""

from typing import Any

from xpusim.reports.documents import advice_table, engine_table
from xpusim.reports.pages import page
from xpusim.results import Profile

_MS_DECIMALS = 6


def profile_page(profile: Profile) -> str:
    return page(
        "profile",
        title=profile.model,
        summary=f"{profile.target_text}: {profile.verdict} (basis: {profile.basis}).",
        profile=profile,
        engines=engine_table(profile),
        advice=advice_table(profile),
        data={
            "profile": profile.model_dump(mode="json", exclude_none=True, exclude={"details"}),
            "tasks": _tasks(profile),
        },
    )


def _tasks(profile: Profile) -> dict[str, Any] | None:
    """Columns in order of start. A profile read from JSON has none."""
    if (timeline := profile.timeline) is None:
        return None
    order = timeline.start_us.argsort(kind="stable")
    return {
        "tracks": timeline.tracks,
        "track": timeline.track[order].tolist(),
        "layer": timeline.layer[order].tolist(),
        "start_ms": (timeline.start_us[order].astype(float) / 1000).round(_MS_DECIMALS).tolist(),
        "end_ms": (timeline.end_us[order].astype(float) / 1000).round(_MS_DECIMALS).tolist(),
    }
