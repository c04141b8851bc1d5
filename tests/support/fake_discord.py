"""A minimal Discord API and gateway on loopback, with the response deadline and optional faults.

As a script, this file runs a module with discord.py pointed at the fake server:
    python fake_discord.py PORT vectutor run
"""

import asyncio
import itertools
import json
import os
import random
import runpy
import sys
import time
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from aiohttp import web

TOKEN = "secret.stand-in.token"
BOT_ID = 900
LECTURER_ID = 901
OWNER_ID = 902
DISCORD_EPOCH_SECONDS = 1_420_070_400
DEADLINE_SECONDS = 3.0
CONNECT_TIMEOUT_SECONDS = 120

MEMBER_PERMISSIONS = 0xCC00  # view channel, send messages, embed links, attach files
MANAGE_GUILD_PERMISSION = 0x20
COMMAND_INTERACTION = 2
COMPONENT_INTERACTION = 3
MODAL_INTERACTION = 5
DEFERRED_RESPONSES = (5, 6)
RETRY_AFTER_SECONDS = 0.2


@dataclass
class PendingInteraction:
    """An interaction, with the bot's first message and its latency once that has arrived."""

    sent_at: float = field(default_factory=time.perf_counter)
    is_deferred: bool = False
    is_expired: bool = False
    message: dict | None = None
    seconds: float | None = None
    response_seconds: float | None = None
    """The latency of the initial response, which may be a deferral."""
    attachment_seconds: float | None = None
    """The latency of the first chart or file."""
    answered: asyncio.Event = field(default_factory=asyncio.Event)
    attached: asyncio.Event = field(default_factory=asyncio.Event)

    @property
    def text(self):
        return json.dumps(self.message, ensure_ascii=False) if self.message else ""

    async def wait_for_message(self, timeout_seconds):
        with suppress(TimeoutError):
            await asyncio.wait_for(self.answered.wait(), timeout_seconds)

    def record_message(self, body):
        """Return `body` as a message, and store it if it is the first that is not progress."""
        message = _build_message(body)
        if body.get("attachments") and not self.attached.is_set():
            self.attachment_seconds = time.perf_counter() - self.sent_at
            self.attached.set()
        is_progress = not body.get("embeds") and body.get("content", "").endswith(("%", "…"))
        if self.message is None and not is_progress:
            self.message = message
            self.seconds = time.perf_counter() - self.sent_at
            self.answered.set()
        return message


class FakeDiscordServer:
    """An async context manager. Server n belongs to shard n modulo the shard count."""

    def __init__(self, servers=1, latency=0.0, first_server_number=60_000):
        self.servers = [(first_server_number + index) << 22 for index in range(servers)]
        self.latency = latency
        self.lecturer_ids = {LECTURER_ID}
        self.posts = {}
        self.processes = []
        self.synced = asyncio.Event()
        # The numbers of upcoming requests that fail with status 503.
        self.gateway_failure_count = 0
        self.sync_failure_count = 0
        self.post_failure_count = 0
        self.response_failure_count = 0
        self.failure_rate = 0.0
        """The probability that any response, edit or post fails with status 503."""
        self.rate_limit_count = 0
        """The number of upcoming edits and posts that get status 429."""
        self.upload_bytes_per_second = None
        self.replay_age_seconds = 0.0
        """The age at which interactions arrive, as they do when Discord replays them."""
        self.clock_offset_seconds = 0.0
        """Discord's clock minus the bot's."""
        self.is_public = False
        self.servers_with_owner = set()
        self.request_counts = Counter()
        """By kind: `response`, `webhook` or `post`."""
        self._random = random.Random(0)
        self._nonces = {}
        self._uploads = {}
        self._ids = itertools.count(1 << 50)
        self._interactions = {}
        self._gateways = {}
        self._commands = {}
        self._connected = asyncio.Event()

    async def __aenter__(self):
        app = web.Application(client_max_size=2**25)
        app.add_routes(
            [
                web.get("/", self._handle_gateway),
                web.get("/attachments/{id}", self._handle_download),
                web.get("/api/users/@me", self._handle_login),
                web.get("/api/oauth2/applications/@me", self._handle_application),
                web.put("/api/applications/{id}/commands", self._handle_sync),
                web.get("/api/applications/{id}/commands", self._handle_command_list),
                web.get("/api/guilds/{guild}/members/{user}", self._handle_member),
                web.post("/api/interactions/{id}/{token}/callback", self._handle_callback),
                web.route("*", "/api/webhooks/{id}/{token}{rest:.*}", self._handle_webhook),
                web.route("*", "/api/channels/{channel}/messages{id:.*}", self._handle_post),
            ]
        )
        self._runner = web.AppRunner(app, access_log=None, shutdown_timeout=0.1)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", 0, backlog=4096).start()
        self.port = self._runner.addresses[0][1]
        return self

    async def __aexit__(self, *_):
        for process in self.processes:
            with suppress(ProcessLookupError):
                process.kill()
            await process.wait()
        await self._runner.cleanup()

    async def start_bot(self, *program, log=asyncio.subprocess.DEVNULL, **environment):
        """Start a bot, and return its process once it has connected or exited."""
        self._connected.clear()
        process = await asyncio.create_subprocess_exec(
            *(sys.executable, __file__, str(self.port), *(program or ("vectutor", "run"))),
            env={**os.environ, "DISCORD_TOKEN": TOKEN, **environment},
            stdout=log,
            stderr=log,
        )
        self.processes.append(process)
        await self._wait_until_connected(process)
        return process

    async def drop_gateway(self):
        """Close every gateway connection, and wait for the bot to reconnect."""
        self._connected.clear()
        for gateway in set(self._gateways.values()):
            await gateway.close(code=4000)
        await self._wait_until_connected(self.processes[-1])

    async def run_command(self, user_id, name, /, *values, server=0, timeout_seconds=60, **named):
        """Run a slash command with `values` as its first options, and wait for a message.

        A `Path` is uploaded as an attachment.
        """
        await asyncio.wait_for(self.synced.wait(), CONNECT_TIMEOUT_SECONDS)
        first_word, _, subcommand = name.partition(" ")
        schema = self._commands[first_word]
        if subcommand:
            schema = next(option for option in schema["options"] if option["name"] == subcommand)
        option_types = {option["name"]: option["type"] for option in schema.get("options", [])}
        options = [
            {"name": key, "type": option_types[key], "value": value}
            for key, value in (dict(zip(option_types, values, strict=False)) | named).items()
        ]
        attachments = {}
        for option in options:
            if isinstance(option["value"], Path):
                attachment = self._upload_file(option["value"])
                attachments[attachment["id"]] = attachment
                option["value"] = attachment["id"]
        if subcommand:
            options = [{"name": subcommand, "type": 1, "options": options}]
        data = {"id": "1", "type": 1, "name": first_word, "options": options}
        if attachments:
            data["resolved"] = {"attachments": attachments}
        event = {"type": COMMAND_INTERACTION, "data": data}
        return await self._send_interaction(user_id, self.servers[server], event, timeout_seconds)

    async def press_button(self, user_id, message, index, server=0, timeout_seconds=60):
        """Press the button at `index` in `message`, and wait for a message."""
        data = {"component_type": 2, "custom_id": list_buttons(message)[index]["custom_id"]}
        event = {"type": COMPONENT_INTERACTION, "data": data, "message": message}
        return await self._send_interaction(user_id, self.servers[server], event, timeout_seconds)

    async def press_labelled_button(self, user_id, message, label, server=0, timeout_seconds=60):
        """Press the first button in `message` whose label contains `label`."""
        labels = [button["label"] for button in list_buttons(message)]
        indices = [index for index, text in enumerate(labels) if label in text]
        if not indices:
            raise LookupError(f"None of the labels {labels} contains {label!r}")
        return await self.press_button(user_id, message, indices[0], server, timeout_seconds)

    async def submit_modal(self, user_id, modal, server=0, timeout_seconds=60, **values):
        """Submit text `values` in `modal`, an interaction's message, and wait for a message."""
        components = [
            {"type": 18, "component": {"type": 4, "custom_id": name, "value": value}}
            for name, value in values.items()
        ]
        data = {"custom_id": modal["custom_id"], "components": components}
        event = {"type": MODAL_INTERACTION, "data": data}
        return await self._send_interaction(user_id, self.servers[server], event, timeout_seconds)

    async def remove_bot(self, server):
        """Remove the bot from the server at index `server`."""
        guild_id = self.servers[server]
        await self._emit_event(self._gateways[guild_id], "GUILD_DELETE", {"id": str(guild_id)})

    def _upload_file(self, path):
        attachment_id = str(next(self._ids))
        self._uploads[attachment_id] = path
        url = f"{_build_url('http', self.port)}attachments/{attachment_id}"
        attachment = {"id": attachment_id, "filename": path.name, "size": path.stat().st_size}
        return {**attachment, "url": url, "proxy_url": url}

    async def _send_interaction(self, user_id, guild_id, event, timeout_seconds):
        created_at = time.time() + self.clock_offset_seconds - self.replay_age_seconds
        milliseconds = int((created_at - DISCORD_EPOCH_SECONDS) * 1000)
        token = str(milliseconds << 22 | next(self._ids) % 2**22)
        interaction = PendingInteraction(time.perf_counter() - self.replay_age_seconds)
        self._interactions[token] = interaction
        permissions = MEMBER_PERMISSIONS
        if user_id in self.lecturer_ids:
            permissions |= MANAGE_GUILD_PERMISSION
        event |= {
            "id": token,
            "token": token,
            "version": 1,
            "application_id": str(BOT_ID),
            "guild_id": str(guild_id),
            "channel": _build_channel(guild_id),
            "app_permissions": str(MEMBER_PERMISSIONS),
            "member": {**_build_member(user_id), "permissions": str(permissions)},
            "attachment_size_limit": 10 * 2**20,
            "authorizing_integration_owners": {"0": str(guild_id)},
        }
        with suppress(ConnectionError):
            await self._emit_event(self._gateways[guild_id], "INTERACTION_CREATE", event)
            await interaction.wait_for_message(min(timeout_seconds, DEADLINE_SECONDS))
        if interaction.is_deferred:
            await interaction.wait_for_message(timeout_seconds)
        return interaction

    async def _wait_until_connected(self, process):
        tasks = [asyncio.create_task(self._connected.wait()), asyncio.create_task(process.wait())]
        await asyncio.wait(
            tasks, timeout=CONNECT_TIMEOUT_SECONDS, return_when=asyncio.FIRST_COMPLETED
        )
        for task in tasks:
            task.cancel()

    async def _emit_event(self, gateway, name, data):
        await gateway.send_json({"op": 0, "s": next(self._ids), "t": name, "d": data})

    async def _handle_gateway(self, request):
        if self.gateway_failure_count:
            self.gateway_failure_count -= 1
            return _build_response({}, 503)
        gateway = web.WebSocketResponse()
        await gateway.prepare(request)
        await gateway.send_json({"op": 10, "d": {"heartbeat_interval": 40_000}})
        async for frame in gateway:
            match json.loads(frame.data):
                case {"op": 1}:  # heartbeat
                    await gateway.send_json({"op": 11})
                case {"op": 2, "d": identity}:  # identify
                    await self._start_session(gateway, *identity.get("shard", (0, 1)))
                case {"op": 6, "d": {"session_id": session_id}}:  # resume
                    self._register_gateway(gateway, *map(int, session_id.split("/")))
                    await self._emit_event(gateway, "RESUMED", {})
                    self._connected.set()
        return gateway

    def _register_gateway(self, gateway, shard_id, shard_count):
        self._gateways |= dict.fromkeys(self.servers[shard_id::shard_count], gateway)

    async def _start_session(self, gateway, shard_id, shard_count):
        self._register_gateway(gateway, shard_id, shard_count)
        ready_event = {
            "user": _build_user(BOT_ID),
            "guilds": [],
            "shard": [shard_id, shard_count],
            "session_id": f"{shard_id}/{shard_count}",
            "resume_gateway_url": _build_url("ws", self.port),
        }
        await self._emit_event(gateway, "READY", ready_event)
        for guild_id in self.servers[shard_id::shard_count]:
            await self._emit_event(gateway, "GUILD_CREATE", _build_guild(guild_id))
        self._connected.set()

    async def _handle_download(self, request):
        return web.FileResponse(self._uploads[request.match_info["id"]])

    async def _handle_login(self, request):
        is_authorized = request.headers["Authorization"] == f"Bot {TOKEN}"
        return _build_response(_build_user(BOT_ID), 200 if is_authorized else 401)

    async def _handle_application(self, _request):
        application = dict.fromkeys(["name", "description", "icon", "verify_key"])
        application["bot_public"] = self.is_public
        application |= {
            "id": str(BOT_ID),
            "owner": _build_user(OWNER_ID),
            "bot_require_code_grant": False,
        }
        return _build_response(application)

    async def _handle_sync(self, request):
        if self.sync_failure_count:
            self.sync_failure_count -= 1
            return _build_response({}, 503)
        self._commands = {command["name"]: command for command in await request.json()}
        self.synced.set()
        return await self._handle_command_list(request)

    async def _handle_command_list(self, _request):
        commands = [
            {**command, "id": str(command_id), "application_id": str(BOT_ID)}
            for command_id, command in enumerate(self._commands.values(), start=1)
        ]
        return _build_response(commands)

    async def _handle_member(self, request):
        if int(request.match_info["guild"]) in self.servers_with_owner:
            return _build_response(_build_member(OWNER_ID))
        return _build_response({"code": 10007, "message": "Unknown Member"}, 404)

    def _inject_failure(self, kind):
        """Count a request of `kind`, and return its error response if it is to fail."""
        self.request_counts[kind] += 1
        if kind == "post" and self.post_failure_count:
            self.post_failure_count -= 1
        elif kind == "response" and self.response_failure_count:
            self.response_failure_count -= 1
        elif kind != "response" and self.rate_limit_count:
            self.rate_limit_count -= 1
            return _build_response({"retry_after": RETRY_AFTER_SECONDS, "global": False}, 429)
        elif self._random.random() >= self.failure_rate:
            return None
        return _build_response({"code": 0, "message": "Service Unavailable"}, 503)

    async def _handle_callback(self, request):
        interaction = self._interactions[request.match_info["token"]]
        body = await self._read_body(request)
        if (failure := self._inject_failure("response")) is not None:
            return failure
        if interaction.response_seconds is not None:
            return _build_response({"code": 40060, "message": "Already acknowledged"}, 400)
        seconds = time.perf_counter() - interaction.sent_at
        if seconds > DEADLINE_SECONDS:
            interaction.is_expired = True
            interaction.answered.set()
            return _build_response({"code": 10062, "message": "Unknown interaction"}, 404)
        interaction.response_seconds = seconds
        interaction.is_deferred = body["type"] in DEFERRED_RESPONSES
        if not interaction.is_deferred:
            interaction.record_message(body["data"])
        return _build_response({"interaction": {"id": "1", "type": COMMAND_INTERACTION}})

    async def _handle_webhook(self, request):
        interaction = self._interactions[request.match_info["token"]]
        body = await self._read_body(request)
        if (failure := self._inject_failure("webhook")) is not None:
            return failure
        return _build_response(interaction.record_message(body))

    async def _handle_post(self, request):
        message_id = request.match_info["id"].strip("/") or str(next(self._ids))
        body = await self._read_body(request)
        if (failure := self._inject_failure("post")) is not None:
            return failure
        if nonce := body.get("nonce"):
            message_id = self._nonces.setdefault(nonce, message_id)
        body |= {"id": message_id, "channel_id": request.match_info["channel"]}
        self.posts[message_id] = _build_message(body)
        return _build_response(self.posts[message_id])

    async def _read_body(self, request):
        if request.content_type == "multipart/form-data":
            body = json.loads((await request.post())["payload_json"])
            if self.upload_bytes_per_second:
                await asyncio.sleep(request.content.total_bytes / self.upload_bytes_per_second)
        else:
            body = await request.json()
        await asyncio.sleep(self.latency)
        return body


def list_buttons(message):
    rows = message.get("components", [])
    return [item for row in rows for item in row["components"] if item["type"] == 2]


def _build_url(scheme, port):
    return f"{scheme}://127.0.0.1:{port}/"


def _build_response(data, status=200):
    headers = {
        "Content-Type": "application/json",
        "Via": "1.1 google",  # without it, discord.py takes status 429 for a ban
        "X-Ratelimit-Limit": "999",
        "X-Ratelimit-Remaining": "998",
        "X-Ratelimit-Reset-After": "1",
    }
    return web.Response(body=json.dumps(data).encode(), status=status, headers=headers)


def _build_user(user_id):
    return {"id": str(user_id), "username": f"user{user_id}", "discriminator": "0", "avatar": None}


def _build_member(user_id):
    return {"user": _build_user(user_id), "roles": [], "flags": 0}


def _build_channel(guild_id):
    ids = {"id": str(guild_id + 1), "guild_id": str(guild_id)}
    return {**ids, "name": "class", "type": 0, "position": 0}


def _build_guild(guild_id):
    role = {"id": str(guild_id), "name": "@everyone", "permissions": str(MEMBER_PERMISSIONS)}
    return {
        "id": str(guild_id),
        "name": "NLP 101",
        "roles": [role],
        "channels": [_build_channel(guild_id)],
        "members": [_build_member(BOT_ID)],
    }


def _build_message(body):
    author = _build_user(BOT_ID)
    defaults = {"id": "1", "channel_id": "1", "type": 0, "author": author, "embeds": []}
    return {**defaults, **body, "content": body.get("content") or "", "attachments": []}


if __name__ == "__main__":
    import discord
    import yarl

    _, port, *sys.argv = sys.argv
    discord.http.Route.BASE = _build_url("http", port) + "api"
    discord.gateway.DiscordWebSocket.DEFAULT_GATEWAY = yarl.URL(_build_url("ws", port))
    runpy.run_module(sys.argv[0], run_name="__main__")
