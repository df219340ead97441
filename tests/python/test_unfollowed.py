"""However a column is lost on its way through a frame, `impact` and `tags` still lead to where it went."""

import pytest

from tests.support.sources import built, project_with

OPENING = """
import sys
import pandas as pd, polars as pl, vendor
from pyspark.sql import functions as F
pandas = pd.read_sql("SELECT id, email FROM people", db)
polars, hidden = pl.from_pandas(pandas), pd.read_sql("SELECT * FROM unknown", db)
spark_frame = spark.createDataFrame(pandas)
"""
OF_PEOPLE = {
    "function": "vendor.clean(pandas)",
    "method": "pandas.frobnicate()",
    "function_of_a_column": "pandas[['id']].assign(x=vendor.clean(pandas.email))",
    "function_of_a_value": "pandas[['id']].assign(x=pandas.email.map(vendor.clean))",
    "function_of_a_row": "pandas.apply(vendor.clean, axis=1).to_frame('x')",
    "function_of_a_group": "pandas.groupby('id').apply(vendor.clean)",
    "aggregation": "pandas.groupby('id').agg({'email': 'odd'})",
    "name": "pandas[['id']].assign(x=pandas[sys.argv[1]])",
    "new_names": "pandas.rename(columns=vendor.NAMES)",
    "names_in_order": "pandas.set_axis(vendor.NAMES, axis=1)",
    "expression": "polars.select(x=vendor.clean(pl.col('email'))).to_pandas()",
    "expression_method": "polars.select(pl.col('email').frobnicate()).to_pandas()",
    "expression_namespace": "polars.select(pl.col('email').plugin.clean()).to_pandas()",
    "expressions": "polars.select(vendor.features()).to_pandas()",
    "polars_function": "polars.select(x=pl.frobnicate('email')).to_pandas()",
    "spark_function": "spark_frame.select(F.frobnicate('email').alias('x')).toPandas()",
    "spark_function_by_name": "spark_frame.select(vendor.clean('email').alias('x')).toPandas()",
    "spark_udf": "spark_frame.select(F.udf(vendor.clean)('email').alias('x')).toPandas()",
    "spark_sql": "spark_frame.selectExpr(sys.argv[1]).toPandas()",
    "spark_expr": "spark_frame.select(F.expr(sys.argv[1]).alias('x')).toPandas()",
}
OF_UNKNOWN = {
    "position": "hidden.iloc[:, 2].to_frame('x')",
    "prefix": "hidden.add_prefix('x_')",
    "renamed_position": "hidden.rename(columns={hidden.columns[0]: 'x'})[['x']]",
    "either_side": "hidden.merge(pd.read_sql('other', db), on='id')[['email']]",
}


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    files = {
        f"code/{name}.py": f"{OPENING}({code}).to_sql('{name}_out', db, index=False)"
        for name, code in (OF_PEOPLE | OF_UNKNOWN).items()
    }
    files["code/schema.sql"] = "CREATE TABLE people (id int, email text); SELECT email FROM unknown"
    return built(project_with(tmp_path_factory.mktemp("project"), files, '[[sources]]\npath = "code"'))


@pytest.mark.parametrize(
    ("table", "ways"), [("people", OF_PEOPLE), ("unknown", OF_UNKNOWN)], ids=["known", "unknown"]
)
def test_the_target_is_possible(store, table, ways):
    store.tag_column(table, "email", add=[table])
    expected = {f"{name}_out" for name in ways}
    assert expected - {each.key.rpartition("/")[2] for each in store.tags(tag=table).possible} == set()
    affected = store.impact(table, "email").affected
    assert expected - {each.key.rpartition("/")[2] for each in affected} == set()


def test_each_problem_names_its_line(store):
    lines = {each.file: each.line for each in store.problems() if each.line == OPENING.count("\n") + 1}
    assert len(lines) == len(OF_PEOPLE | OF_UNKNOWN)
