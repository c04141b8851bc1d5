"""A control that Discord replays after its deadline, in the bot's own process."""

from support.fake_discord import LECTURER_ID, FakeDiscordServer
from vectutor.features.quiz.repository.quizzes import list_quizzes


async def test_replayed_skip_and_its_retry_skip_one_question(app):
    async with FakeDiscordServer() as discord:
        await discord.start_bot()
        panel = (await discord.run_command(LECTURER_ID, "quiz start")).message
        labels = [button["label"] for row in panel["components"] for button in row["components"]]
        for age_seconds, position in [(30, 0), (0, 1)]:
            discord.replay_age_seconds = age_seconds
            await discord.press_button(LECTURER_ID, panel, labels.index("Skip"))
            with app.database.read() as connection:
                (quiz,) = list_quizzes(connection, discord.servers[0])
            assert quiz.state.position == position
