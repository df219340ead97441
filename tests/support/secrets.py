"""Every way of writing a credential that must never be stored. Each test of a way in runs them all."""

import zlib
from pathlib import Path

import pyarrow.parquet as pq

SECRET = "hunter2"

IN_SQL = [
    "SELECT vault.create_secret('hunter2')",
    "ALTER USER app IDENTIFIED BY 'new' REPLACE 'hunter2'",
    "CREATE USER app PASSWORD 'hunter2'",
    "ALTER ROLE app WITH ENCRYPTED PASSWORD $$hunter2$$",
    "CREATE USER app IDENTIFIED BY hunter2",
    'CREATE USER app IDENTIFIED BY "hunter2"',
    "CREATE USER app IDENTIFIED WITH caching_sha2_password BY 'hunter2'",
    "CREATE LOGIN app WITH PASSWORD = N'hunter2'",
    "COPY t FROM 's3://example/t' CREDENTIALS\n'aws_access_key_id=a;\naws_secret_access_key=hunter2' CSV",
    "COPY t FROM 's3://example/t' ACCESS_KEY_ID 'a' SECRET_ACCESS_KEY 'hunter2'",
    "CREATE STAGE s URL = 's3://example' CREDENTIALS = (AWS_KEY_ID = 'a' AWS_SECRET_KEY = 'hunter2')",
    "CREATE SECRET (TYPE s3, KEY_ID 'a', SECRET 'hunter2')",
    "SET s3_secret_access_key = 'hunter2'",
    "CREATE TABLE t USING jdbc OPTIONS (user 'app', password \"hunter2\")",
    "CREATE TABLE t USING jdbc OPTIONS ('password' = 'hunter2')",
    "ATTACH 'postgres://app:hunter2@db.example.com/shop'",
    "SELECT * FROM dblink('host=db.example.com password=hunter2', 'SELECT 1')",
    "SELECT * FROM OPENROWSET('SQLNCLI', 'Server=db;Pwd=hunter2;', 'SELECT 1')",
    "SELECT * FROM read_csv('https://example.com/a.csv?sv=1&sig=hunter2')",
    "SELECT * FROM s3('https://example.com/a.csv', 'id', 'hunter2', 'CSV')",
    "SELECT * FROM mysql('db:3306', 'shop', 't', 'app', 'hunter2')",
    "EXECUTE 'ALTER USER app PASSWORD ''hunter2'''",
    "-- it's off: ALTER USER app PASSWORD 'hunter2'\nSELECT 1",
    "DO $$ BEGIN CREATE USER app PASSWORD 'hunter2'; END $$",
    ".LOGON host/app,hunter2",
    "SET fs.s3a.secret.key=hunter2",
    "SET spark.hadoop.fs.s3a.access.key = hunter2;",
    "SET fs.azure.account.key.lake.dfs.core.windows.net=hunter2+/==",
    "SET `fs.azure.account.key.lake.dfs.core.windows.net` = 'hunter2'",
    "SET fs.azure.account.oauth2.client.secret.lake.dfs.core.windows.net=hunter2",
    "SET fs.azure.sas.data.lake.blob.core.windows.net='sv=1&hunter2'",
    "SET hivevar:db_password=hunter2",
    "SET app.api_key TO 'hunter2'",
    "SELECT set_config('app.secret', 'hunter2', false)",
    "\\set db_password hunter2",
    "\\! curl -u bob:hunter2 https://example.com",
    ':setvar AppPassword "hunter2"',
    ":connect db -U app -P hunter2",
    "DECLARE @pwd nvarchar(50) = N'hunter2'",
    "DO $$ DECLARE v_token text := 'hunter2'; BEGIN NULL; END $$",
    "CREATE SECRET s TYPE = GENERIC_STRING SECRET_STRING='hunter2'",
    "CREATE DATABASE SCOPED CREDENTIAL c WITH IDENTITY = 'app', SECRET = 'hunter2'",
    "CREATE USER MAPPING FOR app SERVER s OPTIONS (user 'app', password 'hunter2')",
    "CREATE SUBSCRIPTION s CONNECTION 'host=db password=''hunter2''' PUBLICATION p",
    "CREATE DATABASE LINK l CONNECT TO app IDENTIFIED BY hunter2 USING 'db'",
    "SELECT * FROM dblink('host=db password = hunter2', 'SELECT 1') AS t (a int)",
    "SELECT dblink_connect($$host=db user=app password=hunter2$$)",
    "EXEC sp_addlinkedsrvlogin 'srv', 'false', NULL, 'app', 'hunter2'",
    "EXEC master.dbo.sp_addlinkedsrvlogin @rmtsrvname = N'srv', @rmtpassword = N'hunter2'",
    "SELECT * FROM OPENROWSET('SQLNCLI', 'db';'app';'hunter2', 'SELECT 1')",
    "SELECT * FROM OPENDATASOURCE('SQLNCLI', 'Data Source=db;User ID=app;Password=hunter2').d.s.t",
    "INSERT INTO o SELECT pgp_sym_encrypt(concat(a, ')'), 'hunter2') FROM t",
    "SELECT pgp_sym_decrypt(a::bytea, 'hunter2'::text, 'cipher-algo=aes256') FROM t",
    "SELECT AES_ENCRYPT(a, UNHEX(SHA2('hunter2', 512))) FROM t",
    "SELECT DECRYPT(a, 'hunter2') FROM t",
    "SELECT EncryptByPassPhrase(N'hunter2', a) FROM t",
    "SELECT hmac(a, 'hunter2', 'sha256'), crypt('hunter2', gen_salt('bf')) FROM t",
    "COPY t FROM PROGRAM 'curl -u bob:hunter2 https://example.com/a.csv'",
    "COPY t FROM PROGRAM 'curl -H \"Authorization: Bearer hunter2\" https://example.com/a.csv'",
    "COPY t TO PROGRAM 'mysql -uapp -phunter2 shop'",
    "SELECT * FROM read_csv('https://hunter2@example.com/a.csv')",
    "SELECT * FROM read_csv('https://example.com/a.csv?key=hunter2')",
    "SELECT http_post('https://hooks.slack.com/services/T0/B0/hunter2', a) FROM t",
]

IN_TEXT = [
    "<password>hunter2</password>",
    "<name>fs.s3a.secret.key</name> <value>hunter2</value>",
    "next=%2Ftoken%3Fclient_secret%3Dhunter2%26x",
    "login failed with password=hunter2",
    "host=db.example.com user=app password = hunter2 dbname=shop",
    "Driver={ODBC};Server=db;Uid=app;Pwd=hunter2;",
    "Driver={ODBC};Pwd={a;b hunter2};",
    "DefaultEndpointsProtocol=https;AccountName=lake;AccountKey=hunter2==;",
    "jdbc:sqlserver://db:1433;user=app;password=hunter2",
    "jdbc:oracle:thin:app/hunter2@db:1521:shop",
    "GET https://api.example.com/v1/orders?page=1&api_key=hunter2 gave 403",
    "https://lake.blob.core.windows.net/a?sv=1&sig=hunter2",
    "https://example.com/a?X-Amz-Signature=hunter2",
    "cannot clone https://hunter2@git.example.com/shop.git",
    "postgresql://app:a@hunter2@db.example.com/shop",
    "postgresql://app:a/hunter2@db.example.com/shop",
    "redis://:hunter2@cache:6379/0",
    "app:hunter2@tcp(db:3306)/shop",
    "cannot reach app:hunter2@db.example.com:5432/shop",
    "Authorization: Bearer hunter2",
    "Authorization: Basic hunter2==",
    "X-Api-Key: hunter2",
    "password: hunter2",
    "{'Authorization': 'Bearer hunter2', 'Accept': 'text/csv'}",
    '{"client_secret": "a \\" hunter2"}',
    'connect(password="a hunter2")',
    "os.environ['DB_PASS'] = 'hunter2'",
    "PGPASSWORD='a hunter2' psql",
    "export AWS_SECRET_ACCESS_KEY=hunter2",
    "load --password hunter2 --fast",
    "load --api-key=hunter2",
    "Command ['load', '--token', 'hunter2'] failed",
    "curl --user bob:hunter2 https://example.com",
    "sqlcmd -S db -U app -P hunter2",
    "sqlplus -s app/hunter2@shop",
    "POST https://hooks.slack.com/services/T0/B0/hunter2 gave 404",
    "https://discord.com/api/webhooks/1/hunter2",
    "https://example.webhook.office.com/webhookb2/hunter2",
    "Max retries exceeded with url: /services/T0AB/B0CD/hunter2",
    "-----BEGIN PRIVATE KEY-----MIIEvQIBADANBgkqhunter2-----END PRIVATE KEY-----",
    "bad credentials for ghp_hunter2" + "a" * 30,
]

IN_JSON = [
    {"name": "DB_PASSWORD", "value": SECRET},
    {"value": SECRET, "key": "spark.ssl.keyPassword"},
    {"fs.s3a.secret.key": SECRET},
    {"fs.azure.account.key.lake.dfs.core.windows.net": SECRET},
    {"headers": {"Authorization": SECRET}},
    {"credentials": {"login": SECRET}},
    {"arguments": ["load", "--password", SECRET]},
    {"environmentVariables": [{"name": "ANY", "value": SECRET}]},
    {"dagRun": {"conf": {"customer": SECRET}}},
]


def files_holding(text, folder):
    """The files below a folder in which a text can be read, those in Parquet or compressed included."""
    found = []
    for path in (each for each in Path(folder).rglob("*") if each.is_file()):
        if text in _contents(path):
            found.append(str(path.relative_to(folder)))
    return found


def _contents(path):
    if path.suffix == ".parquet":
        return str(pq.read_table(path).to_pylist())
    data = path.read_bytes()
    is_compressed = path.suffix in (".gz", ".work", ".done")
    return (zlib.decompress(data, zlib.MAX_WBITS | 32) if is_compressed else data).decode(errors="replace")
