"""Reading of settings, common configuration errors, and how `doctor` reports them."""

import pytest
from sqlalchemy import make_url

from support.harness import run_cli
from vectutor.errors import ConfigurationError, Mistake
from vectutor.features.startup import create_app
from vectutor.settings import Settings


@pytest.mark.parametrize(
    ("filename", "content", "expected"),
    [
        (".env.txt", "DISCORD_TOKEN=AAAA.BBBB.CCCC", ".env.txt is not read"),
        (".env", "# token\r\n\r\nAAAA.BBBB.CCCC\r\n", "line 3 is ignored"),
        (".env", "DISCORD_TOKEN=“AAAA.BBBB.CCCC”", "curly quotes"),
        (".env", 'VECTUTOR_DATABASE_URL="sqlite:///data\\vectutor"', "backslash"),
    ],
)
def test_doctor_names_dotenv_problem(settings, tmp_path, monkeypatch, filename, content, expected):
    monkeypatch.delenv("VECTUTOR_DATABASE_URL", raising=False)
    (tmp_path / filename).write_bytes(content.encode())
    result = run_cli("doctor")
    assert result.returncode == 1
    assert expected in result.stdout + result.stderr
    assert "BBBB" not in result.stdout + result.stderr


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_environment_overrides_dotenv_and_repr_hides_token(tmp_path, monkeypatch, encoding):
    (tmp_path / ".env").write_text('DISCORD_TOKEN="a.b.c"\r\nVECTUTOR_MODEL=é\r\n', encoding)
    monkeypatch.setenv("VECTUTOR_MODEL", "minilm")
    settings = Settings.from_environment()
    assert settings.token == "a.b.c"
    assert settings.model == "minilm"
    assert "a.b.c" not in repr(settings)


@pytest.mark.parametrize(("ids", "expected"), [("", None), ("0,2", [0, 2]), ("[1, 2]", [1, 2])])
def test_shard_ids_are_parsed(monkeypatch, ids, expected):
    monkeypatch.setenv("VECTUTOR_SHARD_COUNT", "3")
    monkeypatch.setenv("VECTUTOR_SHARD_IDS", ids)
    settings = Settings.from_environment()
    assert settings.shard_count == 3
    assert settings.shard_ids == expected


@pytest.mark.parametrize(("count", "ids"), [("2", "0,2"), ("", "0"), ("0", ""), ("2", "first")])
def test_invalid_shard_settings_are_rejected(monkeypatch, count, ids):
    monkeypatch.setenv("VECTUTOR_SHARD_COUNT", count)
    monkeypatch.setenv("VECTUTOR_SHARD_IDS", ids)
    with pytest.raises(ConfigurationError, match=f"VECTUTOR_SHARD_COUNT={count} "):
        Settings.from_environment()


def test_model_setting_ignores_case(settings, monkeypatch):
    monkeypatch.setenv("VECTUTOR_MODEL", "GloVe-50")
    app = create_app(Settings.from_environment())
    assert app.get_default_model() == "glove-50"
    app.close()


@pytest.mark.storage
@pytest.mark.parametrize("encoding", ["LATIN1", "SQL_ASCII"])
def test_non_utf8_database_is_rejected(settings, postgres, monkeypatch, encoding):
    import psycopg

    name = f"{make_url(postgres).database}_other"
    url = make_url(postgres).set(database=name).render_as_string(hide_password=False)
    monkeypatch.setenv("VECTUTOR_DATABASE_URL", url)
    with psycopg.connect(postgres, autocommit=True) as connection:
        connection.execute(
            f"CREATE DATABASE {name} ENCODING {encoding} LOCALE 'C' TEMPLATE template0"
        )
        try:
            with pytest.raises(Mistake, match=encoding):
                create_app(Settings.from_environment())
            result = run_cli("doctor")
            assert result.returncode == 1
            assert encoding in result.stdout + result.stderr
        finally:
            connection.execute(f"DROP DATABASE {name} WITH (FORCE)")
