from types import SimpleNamespace

import pytest

from headwater.model.errors import InputError
from headwater.store.credentials import obstore_options
from headwater_airflow.store_credentials import storage_options

KEY = "ZHVtbXk="


def options(kind, login=None, password=None, host=None, **extra):
    fields = {"conn_id": "lake", "conn_type": kind, "login": login, "password": password, "host": host}
    found = storage_options(SimpleNamespace(**fields, extra_dejson=extra))
    return {name: value for name, value in found.items() if value}


@pytest.mark.parametrize(
    ("found", "expected"),
    [
        (options("aws"), {}),
        (
            options(
                "aws",
                "id",
                "dummy",
                region_name="eu-west-1",
                role_arn="arn",
                assume_role_kwargs={"ExternalId": "x"},
            ),
            {
                "access_key_id": "id",
                "secret_access_key": "dummy",
                "region": "eu-west-1",
                "role_arn": "arn",
                "external_id": "x",
            },
        ),
        (
            options(
                "google_cloud_platform",
                extra__google_cloud_platform__key_path="/k.json",
                impersonation_chain="a, b",
            ),
            {"credentials": "/k.json", "impersonate": ["a", "b"]},
        ),
        (options("wasb", "lake", KEY), {"account_name": "lake", "account_key": KEY}),
        (options("wasb", "lake", sas_token="?sv=1&sig=x"), {"account_name": "lake", "sas_key": "sv=1&sig=x"}),
        (
            options(
                "wasb", connection_string=f"DefaultEndpointsProtocol=https;AccountName=lake;AccountKey={KEY}"
            ),
            {"account_name": "lake", "account_key": KEY},
        ),
        (
            options("adls", "app", "dummy", "https://lake.dfs.core.windows.net", tenant_id="t"),
            {"account_name": "lake", "tenant_id": "t", "client_id": "app", "client_secret": "dummy"},
        ),
    ],
)
def test_a_connection_gives_the_stores_options(found, expected):
    assert found == expected
    if "account_name" in found:  # obstore refuses a name that it does not know; this sends nothing
        from obstore.store import from_url

        url = "az://container/lineage"
        assert from_url(url, **obstore_options(url, found | {"endpoint": "http://127.0.0.1:1"})).prefix


def test_a_connection_of_another_kind_is_refused():
    with pytest.raises(InputError, match=r"'lake', of type postgres.*aws"):
        options("postgres")
