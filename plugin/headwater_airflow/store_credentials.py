"""An Airflow connection to a cloud, as the options with which a store is opened."""

from typing import Any
from urllib.parse import urlsplit

from headwater.model.errors import InputError


def storage_options(connection: Any) -> dict[str, Any]:
    """The fields are read as the cloud's provider reads them, but that need not be installed."""
    kind = connection.conn_type
    extra = {name.removeprefix(f"extra__{kind}__"): value for name, value in connection.extra_dejson.items()}
    if kind not in _READERS:
        raise InputError(
            f"[headwater] store_connection is {connection.conn_id!r}, of type {kind}. "
            f"Use one of type {', '.join(_READERS)}."
        )
    return _READERS[kind](connection, extra)


def _aws(connection: Any, extra: dict[str, Any]) -> dict[str, Any]:
    for_s3 = extra.get("service_config", {}).get("s3", {})
    return {
        "access_key_id": connection.login or extra.get("aws_access_key_id"),
        "secret_access_key": connection.password or extra.get("aws_secret_access_key"),
        "session_token": extra.get("aws_session_token"),
        "profile": extra.get("profile_name"),
        "role_arn": extra.get("role_arn"),
        "external_id": extra.get("assume_role_kwargs", {}).get("ExternalId"),
        "region": extra.get("region_name"),
        "endpoint": for_s3.get("endpoint_url") or extra.get("endpoint_url"),
    }


def _google(connection: Any, extra: dict[str, Any]) -> dict[str, Any]:
    chain = extra.get("impersonation_chain") or []
    return {
        "credentials": extra.get("keyfile_dict")
        or extra.get("key_path")
        or extra.get("credential_config_file"),
        "impersonate": [each.strip() for each in chain.split(",")] if isinstance(chain, str) else chain,
    }


def _azure(connection: Any, extra: dict[str, Any]) -> dict[str, Any]:
    if text := extra.get("connection_string"):
        said = dict(part.split("=", 1) for part in text.split(";") if "=" in part)
        names = {
            "account_name": "AccountName",
            "account_key": "AccountKey",
            "sas_key": "SharedAccessSignature",
        }
        return {ours: said.get(theirs) for ours, theirs in names.items()} | {
            "endpoint": said.get("BlobEndpoint")
        }
    host = connection.host or ""
    account = (urlsplit(host).hostname or host).partition(".")[0]
    if tenant := extra.get("tenant_id"):
        principal = {"tenant_id": tenant, "client_id": connection.login, "client_secret": connection.password}
        return {"account_name": account, **principal}
    return {
        "account_name": account or connection.login,
        "account_key": extra.get("shared_access_key") or connection.password or extra.get("account_key"),
        "sas_key": (extra.get("sas_token") or "").rpartition("?")[2],
        "client_id": extra.get("managed_identity_client_id"),
    }


_READERS = {"aws": _aws, "google_cloud_platform": _google, "wasb": _azure, "adls": _azure}
