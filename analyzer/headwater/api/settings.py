"""`[server]` in headwater.toml, and the environment."""

import os

from pydantic import BaseModel, ConfigDict, Field

from headwater.config import Project


class ServerSettings(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    host: str = "127.0.0.1"
    port: int = Field(default=8420, ge=0, le=65535)
    max_body_mb: int = Field(default=32, ge=1)
    location: str | None = None  # this store's name in Google's API; by default it answers to any
    locations: dict[str, str] = {}  # further stores, by name

    @classmethod
    def of(cls, project: Project) -> "ServerSettings":
        return project.section("server", cls, cls())


def configured_token() -> str | None:
    """HEADWATER_TOKEN, which grants every scope."""
    return os.environ.get("HEADWATER_TOKEN", "").strip() or None
