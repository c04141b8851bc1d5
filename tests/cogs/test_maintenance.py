async def test_hourly_task_survives_a_failure(bot_harness, monkeypatch, caplog):
    def raise_error(app, now):
        raise RuntimeError

    cog = bot_harness.env.bot.get_cog("vectutor Maintenance")
    monkeypatch.setitem(cog.run_hourly_maintenance.coro.__globals__, "run_maintenance", raise_error)
    await cog.run_hourly_maintenance()
    assert "Maintenance failed" in caplog.text
    caplog.clear()
