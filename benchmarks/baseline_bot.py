"""The peer for a class burst: gensim behind discord.py, deferring first and logging to SQLite.

Runs on Python 3.13, without vectutor. `baseline_launcher` passes the arguments.
"""

import asyncio
import json
import os
import sqlite3
import sys
import threading
from pathlib import Path

import discord
import numpy as np
import yarl
from gensim.models import KeyedVectors

HOME = Path(os.environ["VECTUTOR_HOME"])
API_URL, GATEWAY_URL, GENDER_JSON = sys.argv[1:]
GENDER_AXIS = json.loads(GENDER_JSON)

discord.http.Route.BASE = API_URL
discord.gateway.DiscordWebSocket.DEFAULT_GATEWAY = yarl.URL(GATEWAY_URL)

vectors = KeyedVectors.load(str(HOME / "gensim"), mmap="r")
vectors.fill_norms()
database = sqlite3.connect(HOME / "baseline.db", check_same_thread=False, isolation_level=None)
database.executescript(
    "PRAGMA journal_mode = WAL; CREATE TABLE IF NOT EXISTS log (user_id, query, reply)"
)
write_lock = threading.Lock()
client = discord.Client(intents=discord.Intents(guilds=True))
tree = discord.app_commands.CommandTree(client)
client.setup_hook = tree.sync


def solve_analogy(words):
    return vectors.most_similar(positive=words[::2], negative=words[1:2])


def compute_leans(words):
    def compute_mean_cosine(word, pole):
        return np.mean([vectors.similarity(word, anchor) for anchor in GENDER_AXIS[pole]])

    return [
        (word, compute_mean_cosine(word, "positive") - compute_mean_cosine(word, "negative"))
        for word in words
    ]


def register_command(name, compute_scores):
    def answer_query(user_id, text):
        reply = "\n".join(f"{word} {score:.3f}" for word, score in compute_scores(text.split()))
        with write_lock:
            database.execute("INSERT INTO log VALUES (?, ?, ?)", (user_id, text, reply))
        return reply

    @tree.command(name=name)
    async def handle_interaction(interaction: discord.Interaction, words: str):
        await interaction.response.defer(thinking=True)
        reply = await asyncio.to_thread(answer_query, interaction.user.id, words)
        await interaction.followup.send(reply)


register_command("similar", vectors.most_similar)
register_command("analogy", solve_analogy)
register_command("bias", compute_leans)
client.run(os.environ["DISCORD_TOKEN"], log_handler=None)
