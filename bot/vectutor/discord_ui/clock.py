"""The age of an interaction, corrected for the offset between the local clock and Discord's."""

import math
import time

import discord

OFFSET_LIFETIME_SECONDS = 600


def measure_delay(interaction: discord.Interaction) -> float:
    """Return the local time minus the time in the id of `interaction`, in seconds."""
    return (discord.utils.utcnow() - interaction.created_at).total_seconds()


class InteractionClock:
    """Takes the smallest recent delay of an answered interaction as the clocks' offset."""

    def __init__(self) -> None:
        self._offset_seconds = 0.0
        self._expires_at = -math.inf

    def estimate_age(self, delay_seconds: float) -> float:
        """Return the age of an interaction for which `measure_delay` gave `delay_seconds`."""
        return max(delay_seconds - self._offset_seconds, 0.0)

    def record_answered(self, delay_seconds: float) -> None:
        """Record the delay on arrival of an interaction whose response Discord accepted."""
        now = time.monotonic()
        if delay_seconds < self._offset_seconds or now > self._expires_at:
            self._offset_seconds = delay_seconds
            self._expires_at = now + OFFSET_LIFETIME_SECONDS
