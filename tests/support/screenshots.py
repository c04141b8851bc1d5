"""Screenshots of simulated Discord messages. Needs the `browser` dependency group and Chromium."""

import shutil
from unittest.mock import patch


async def save_screenshot(env, channel, viewer, target, path, width=420):
    from playwright.async_api import BrowserType

    launch = BrowserType.launch

    def launch_system_chromium(self, **options):
        flags = [*options.pop("args", []), "--disable-background-networking"]
        return launch(self, executable_path=shutil.which("chromium"), args=flags, **options)

    with patch.object(BrowserType, "launch", launch_system_chromium):
        async with env.preview(channel, viewers=[viewer], width=width, height=1400) as preview:
            await preview.screenshot(path, target=target, allow_incomplete=True)
