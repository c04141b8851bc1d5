"""Replaces the fake Discord server's child process with the baseline bot on Python 3.13."""

import json
import os
from pathlib import Path

from benchmarks.peer import build_peer_command
from discord.gateway import DiscordWebSocket
from discord.http import Route

import vectutor_data

command = build_peer_command(
    Path(__file__).with_name("baseline_bot.py"),
    Route.BASE,
    DiscordWebSocket.DEFAULT_GATEWAY,
    json.dumps(vectutor_data.load_toml("words/bias")["axes"]["gender"]),
)
os.execv(command[0], command)
