"""How long some work will still take, from the shares of it that it reports as done."""

from dataclasses import dataclass

# A share that falls by more than this begins another stage, or another attempt.
SETBACK = 0.15
# The pace is trusted once this much time has passed and this much work is done.
MIN_SECONDS, MIN_SHARE = 1.0, 0.002


@dataclass
class Pace:
    """Since the work last began or began again."""

    started: float
    first_share: float = 0.0
    share: float = 0.0  # the largest so far

    def note(self, share: float, now: float) -> None:
        if share < self.share - SETBACK:
            self.restart(share, now)
        self.share = min(max(share, self.share), 1.0)

    def restart(self, share: float, now: float) -> None:
        self.started, self.first_share, self.share = now, share, share

    def seconds_left(self, now: float) -> float | None:
        spent, done = now - self.started, self.share - self.first_share
        return spent * (1 - self.share) / done if spent >= MIN_SECONDS and done >= MIN_SHARE else None


def time_left(seconds: float) -> str:
    """No more exactly than it is known."""
    if seconds < 57.5:
        return f"about {max(round(seconds), 1) if seconds < 10 else 5 * round(seconds / 5)} s left"
    if seconds < 5400:
        return f"about {round(seconds / 60)} min left"
    return f"about {round(seconds / 3600)} hours left"
