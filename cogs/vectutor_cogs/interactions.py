"""The listener for buttons and modals."""

import discord
from discord.ext import commands

from vectutor_cogs.base import VectutorCog


class InteractionsCog(VectutorCog, name="vectutor Interactions"):
    """Receives every button press and modal submission, including those of earlier processes."""

    @commands.Cog.listener()
    async def on_interaction(self, interaction: discord.Interaction) -> None:
        """Pass `interaction` to the handler, which ignores a host bot's components."""
        await self.handler.handle_component(interaction)
