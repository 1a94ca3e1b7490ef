"""Every setting, each also read from the environment as FACEVALUE_<NAME>."""

from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator, Field, FilePath, SecretStr
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict
from redis.connection import parse_url


def _split(value: object) -> object:
    return value.replace(",", " ").split() if isinstance(value, str) else value


def _check_redis_url(url: SecretStr) -> SecretStr:
    try:
        parse_url(url.get_secret_value())
    except ValueError:  # its text can quote the password
        raise ValueError("write it as redis://:PASSWORD@HOST:PORT/0") from None
    return url


Port = Annotated[int, Field(ge=0, le=65535)]


class Settings(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix="FACEVALUE_",
        env_ignore_empty=True,
        frozen=True,
        hide_input_in_errors=True,
        protected_namespaces=(),
    )

    model_dir: Path | None = None
    encoder: str = "fast"
    threads: int | None = Field(default=None, ge=1)
    processes: int | None = Field(default=None, ge=1)

    redis_url: Annotated[SecretStr, AfterValidator(_check_redis_url)] | None = None
    cache_ttl_s: int = Field(default=3600, ge=0)
    cache_mb: int = Field(default=64, ge=1)

    host: str = "127.0.0.1"
    http_port: Port = 8000
    grpc_port: Port = 50051
    api_keys: Annotated[list[SecretStr], NoDecode, BeforeValidator(_split)] = []
    allow_unauthenticated: bool = False
    tls_cert: FilePath | None = None
    tls_key: FilePath | None = None
    cors_origins: Annotated[list[str], NoDecode, BeforeValidator(_split)] = []
    root_path: str = Field(default="", pattern=r"^(/[\w.~-]+)*/?$")

    queue_per_thread: int = Field(default=16, ge=1)
    upload_memory_mb: int = Field(default=192, ge=64)
    decode_memory_mb: int = Field(default=512, ge=64)
    request_timeout_s: float = Field(default=60, gt=0)
    drain_s: int = Field(default=0, ge=0)

    log_level: Literal["debug", "info", "warning", "error"] = "info"
    otlp_endpoint: str | None = None


def overridden(**given: Any) -> Settings:
    """The environment's settings under those given, where None means not given."""
    chosen = {name: value for name, value in given.items() if value is not None}
    if "encoder" in chosen:  # asking for a shipped bundle outranks a folder in the environment
        chosen.setdefault("model_dir", None)
    return Settings(**chosen)
