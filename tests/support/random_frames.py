"""Writes random programs in pandas, Polars and PySpark. Each writes its result to `out.csv`.

A step is a template. `{a}`, `{b}` and `{c}` are columns of `df`, `{n}` and `{m}` are new names, and `{x}` is a
random expression. `t` is another table, with the columns `{k}` and `{v}`. After `=>` stand the columns that
the step leaves, where `*` is all that were there and `-a` takes one away.
"""

# ruff: noqa: E501 (a step is one line)

from random import Random
from typing import NamedTuple

SCHEMA = {"s.csv": ["a", "b", "c", "d", "e"], "t.csv": ["a", "f", "g"], "u.csv": ["h", "i"]}


def _numbers(random):
    return [
        1.0,
        *(random.choice([None, 0.0, 1.0, 2.0, 2.0, 3.0, random.randint(5, 99) + 0.5]) for _ in range(11)),
    ]


TABLES = {file: dict.fromkeys(columns, _numbers) for file, columns in SCHEMA.items()}


class Library(NamedTuple):
    opening: str
    read: str
    write: str
    column: list[str]
    expressions: list[str]  # of the expressions `{x}`, `{y}` and `{z}`
    steps: list[str]


def _lines(text):
    return [line.strip().replace("; ", "\n") for line in text.strip().splitlines()]


PANDAS = Library(
    "import numpy as np\nimport pandas as pd",
    "pd.read_csv({!r})",
    "df.to_csv('out.csv', index=False)",
    ["df[{!r}]", "df.loc[:, {!r}]", "df.get({!r})"],
    _lines("""
        ({x} + {y})
        ({x} * 2 - {y})
        {x}.fillna({y})
        {x}.abs().round()
        {x}.clip(upper=3)
        {x}.where({y} > 1, {z})
        {x}.mask({y}.isna())
        {x}.combine_first({y})
        {x}.isin({y}).astype(int)
        {x}.between(1, {y}).astype(int)
        ({x} - {y}.mean())
        {x}.cumsum()
        {x}.shift()
        {x}.rank()
        {x}.rolling(2).sum()
        {x}.groupby({y}).transform('max')
        {x}.groupby({y}).cumsum()
        {x}.map({{1: 5, 2: 7}})
        {x}.apply(lambda value: 1 if value > 2 else value)
        {x}.astype(str).str.len()
        {x}[{y} > 0].reindex(df.index)
        pd.Series(np.where({x} > 1, {y}, {z}), index=df.index)
        np.maximum({x}, {y})
        pd.concat([{x}, {y}], axis=1).max(axis=1)
        {x}.map(u.dropna().groupby('h')['i'].max())
        {x}.map(dict(zip(u['h'].fillna(-1), u['i'])))
        {x}.groupby({y}).transform(lambda group: group - group.mean())
        {x}.ewm(span=3).mean()
        {x}.combine({y}, max)
        pd.Series(np.select([{x} > 2, {y}.isna()], [{z}, 0], -1), index=df.index)
        pd.Series(np.column_stack([{x}, {y}])[:, 1], index=df.index)
        pd.cut({x}, [-1, 1, 3, 200], labels=False)
    """),
    _lines("""
        df[{n}] = {x} => * n
        df[{a}] = {x} => *
        df = df.assign(**{{{n}: {x}, {m}: lambda d: d[{n}] + d[{a}]}}) => * n m
        df.loc[{x} > 1, {a}] = df[{b}] * 1.0 => *
        df.insert(0, {n}, df.pop({a})) => n * -a
        df[[{n}, {m}]] = df[[{a}, {b}]] => * n m
        df[{a}], df[{b}] = df[{b}].copy(), df[{a}].copy() => *
        df[{n}] = df.apply(lambda row: row[{a}] if row[{b}] > 1 else row[{c}], axis=1, result_type='reduce') => * n
        df[{n}] = [one + other for one, other in zip(df[{a}], df[{b}])] => * n
        df[{n}] = df[[{a}, {b}]].sum(axis=1) => * n
        df[{n}] = df.sort_values({c}, kind='stable').groupby({a})[{b}].shift() => * n
        df[{n}] = df.groupby({a}).cumcount() => * n
        df[{n}] = df.duplicated([{a}]).astype(int) => * n
        df = df.eval({n} + ' = ' + {a} + ' + ' + {b}) => * n
        df = df.rename(columns={{{a}: {b}, {b}: {a}}}) => swap
        df.rename(columns={{{a}: {n}}}, inplace=True) => rename
        df = df.drop(columns=[{a}]) => * -a
        df = df[[{b}, {a}, {c}]].copy() => b a c
        df = df[[{b}, {a}, {c}]].set_axis([{n}, {m}, {a}], axis=1) => n m a
        df = df.fillna({{{a}: 9}}) => *
        df = df[{x} > 0].reset_index(drop=True) => *
        df = df.query({a} + ' != 1').copy() => *
        df = df.dropna(subset=[{a}]) => *
        df = df.drop_duplicates({a}) => *
        df = df.sort_values({a}, kind='stable').head(6).copy() => *
        df = df.set_index({a}).reset_index() => a * -a
        df = df.groupby({a}, as_index=False).agg(**{{{n}: ({b}, 'sum'), {m}: ({c}, 'nunique')}}) => a n m
        df = df.groupby({a})[[{b}, {c}]].max().reset_index() => a b c
        df = df.groupby([{a}, {b}]).size().reset_index(name={n}) => a b n
        df = df.groupby({a}).agg({{{b}: 'first', {c}: lambda s: s.max() - s.min()}}).reset_index() => a b c
        df = df.merge(t[[{k}, {v}]].set_axis([{a}, {n}], axis=1), on={a}, how='left') => * n
        df = df.merge(t[[{k}, {v}]].set_axis([{a}, {n}], axis=1), on={a}, how='outer') => * n
        df = df.merge(t[[{k}, {v}]].set_axis([{n}, {b}], axis=1), left_on={a}, right_on={n}, suffixes=('', '_r')).rename(columns={{{b_r}: {m}}}) => * n m
        df = df.join(t.set_index({k})[{v}].rename({n}), on={a}).reset_index(drop=True) => * n
        df = pd.concat([df, t[[{v}]].set_axis([{a}], axis=1)], ignore_index=True) => *
        df = df.melt(id_vars=[{a}, {c}], value_vars=[{b}], value_name={n}).drop(columns='variable') => a c n
        df.loc[{x} > 1, {n}] = df[{b}] => * n
        df = df[[name for name in df.columns if name != {a}]].copy() => * -a
        df = df.drop(columns=[name for name in df.columns if name not in ({a}, {b}, {c})])[[{a}, {b}, {c}]].copy() => a b c
        df = df.loc[:, ~df.columns.isin([{a}])].copy() => * -a
        df.columns = [{n} if name == {a} else name for name in df.columns] => rename
        df = df.rename(columns=lambda name: {{{a}: {n}}}.get(name, name)) => rename
        df = df.add_prefix('p_')[['p_' + {a}, 'p_' + {b}, 'p_' + {c}]].set_axis([{n}, {m}, {a}], axis=1) => n m a
        for name in df.columns: df[name] = df[name] * 2 if name != {a} else df[name] + df[{b}] => *
        df = df.assign(**{{name + '_z': df[name] + 1 for name in [{a}, {b}]}}).rename(columns={{{a} + '_z': {n}, {b} + '_z': {m}}}) => * n m
        df = df.fillna(df[[{a}, {b}]].median()) => *
        df = df.apply(lambda column: column - column.min()) => *
        df = df.groupby({a})[{b}].agg(['min', 'count']).reset_index().set_axis([{a}, {n}, {m}], axis=1) => a n m
        df = df.groupby({a}).apply(lambda group: pd.Series({{{n}: group[{b}].sum(), {m}: (group[{b}] * group[{c}]).max()}})).reset_index().reindex(columns=[{a}, {n}, {m}]) => a n m
        df = df.merge(df.groupby({a})[{b}].mean().rename({n}).reset_index(), how='left', on={a}) => * n
        df = pd.DataFrame([{{{n}: row[{a}], {m}: row[{b}] + 1, {c}: row[{c}]}} for _, row in df.iterrows()], columns=[{n}, {m}, {c}]).astype(float) => n m c
    """),
)

POLARS = Library(
    "import polars as pl",
    "pl.scan_csv({!r})",
    "df = df.collect()\ndf.write_csv('out.csv')",
    ["pl.col({!r})"],
    _lines("""
        ({x} + {y})
        (2 * {x} - {y})
        {x}.fill_null({y})
        {x}.abs().cast(pl.Float64)
        {x}.clip(0, 3)
        pl.when({x} > 1).then({y}).otherwise({z})
        pl.when({x}.is_null()).then(1).when({y} == 2).then({z})
        pl.coalesce({x}, {y})
        pl.max_horizontal({x}, {y})
        {x}.is_between(1, {y}).cast(pl.Float64)
        ({x} - {y}.mean())
        {x}.cum_sum()
        {x}.shift(1)
        {x}.rank()
        ({x} + {y}.filter({z} > 1).sum())
        {x}.max().over({y})
        {x}.sort_by({y}, maintain_order=True)
        {x}.cast(pl.String).str.len_chars().cast(pl.Float64)
        {x}.map_elements(lambda value: value + 1.0, return_dtype=pl.Float64)
        pl.struct({x}.alias('p'), {y}.alias('q')).struct.field('q')
    """),
    _lines("""
        df = df.with_columns({x}.alias({n})) => * n
        df = df.with_columns(**{{{a}: {x}}}) => *
        df = df.with_columns(pl.col({a}).alias({b}), pl.col({b}).alias({a})) => *
        df = df.with_columns(pl.col({a}, {b}) * pl.col({c})) => *
        df = df.with_columns(pl.col({a}).name.suffix('_x')).rename({{{a} + '_x': {n}}}) => * n
        df = df.with_columns(pl.sum_horizontal(pl.exclude({a})).alias({n})) => * n
        df = df.select({b}, {x}.alias({n}), pl.col({a})) => b n a
        df = df.select(pl.all().exclude({a})) => * -a
        df = df.rename({{{a}: {n}}}) => rename
        df = df.drop({a}) => * -a
        df = df.filter({x} > 0) => *
        df = df.drop_nulls({a}) => *
        df = df.unique({a}, keep='first', maintain_order=True) => *
        df = df.sort({a}, maintain_order=True).head(6) => *
        df = df.with_row_index({n}).cast({{{n}: pl.Float64}}) => n *
        df = df.group_by({a}, maintain_order=True).agg({x}.sum().alias({n}), pl.len().cast(pl.Float64).alias({m})) => a n m
        df = df.select({a}, {b}, {c}).group_by({a}, maintain_order=True).max() => a b c
        df = df.with_columns(pl.col({a}).cast(pl.Float64)).join(t.select(pl.col({k}).alias({a}), pl.col({v}).alias({n})), on={a}, how='left', maintain_order='left_right') => * n
        df = df.with_columns(pl.col({a}).cast(pl.Float64)).join(t.select(pl.col({k}).alias({n}), pl.col({v}).alias({b})), left_on={a}, right_on={n}, maintain_order='left_right').rename({{{b_right}: {m}}}) => * m
        df = df.with_columns(pl.col({a}).cast(pl.Float64)).join(t, left_on={a}, right_on={k}, how='anti', maintain_order='left') => *
        df = pl.concat([df, t.select(pl.col({v}).alias({a}))], how='diagonal_relaxed') => *
        df = df.select([pl.col(name) * 2 if name != {a} else pl.col({b}).alias(name) for name in df.collect_schema().names()]) => *
        df = df.select(pl.all().name.prefix('p_')).select(**{{{n}: 'p_' + {a}, {m}: 'p_' + {b}, {c}: 'p_' + {c}}}) => n m c
        df = df.with_columns(pl.struct(**{{{n}: {x}, {m}: {b}}}).alias('s')).unnest('s') => * n m
        df = df.with_columns(pl.concat_list({a}, {b}).list.sum().alias({n})) => * n
        df = df.rename(lambda name: {n} if name == {a} else name) => rename
        df = df.group_by({a}, maintain_order=True).agg(pl.struct({b}, {c}).first().alias('s')).unnest('s') => a b c
        df = df.unpivot([{b}, {c}], index={a}, value_name={n}).with_columns(pl.lit(1.0).alias({m})).drop('variable') => a n m
    """),
)

SPARK = Library(
    """from pyspark.sql import SparkSession, Window, functions as F
spark = SparkSession.builder.getOrCreate()
read = lambda name: spark.read.csv(name + ".csv", header=True, inferSchema=True)
save = lambda frame: frame.write.csv("out.csv", header=True)""",
    "read({!r}[:-4])",
    "save(df)",
    ["F.col({!r})", "df[{!r}]"],
    _lines("""
        ({x} + {y})
        F.coalesce({x}, {y})
        F.greatest({x}, {y})
        F.abs({x})
        F.when({x} > 1, {y}).otherwise({z})
        F.when({x}.isNull(), 1).when({y} == 2, {z})
        {x}.between(1, {y}).cast('double')
        F.length(F.concat_ws('-', {x}, {y}))
        F.struct({x}.alias('p'), {y}.alias('q')).getField('q')
    """),
    _lines("""
        df = df.withColumn({n}, {x}) => * n
        df = df.withColumn({a}, {x}) => *
        df = df.withColumns({{{a}: F.col({b}), {b}: F.col({a})}}) => *
        df = df.withColumn({n}, F.sum({a}).over(Window.partitionBy({b}))) => * n
        df = df.withColumn({n}, F.rank().over(Window.partitionBy({a}).orderBy(F.desc({b})))) => * n
        df = df.withColumn({n}, F.expr('CASE WHEN ' + {a} + ' > 1 THEN ' + {b} + ' END')) => * n
        df = df.select({b}, {x}.alias({n}), F.col({a})) => b n a
        df = df.selectExpr({a}, {b} + ' + 1 AS ' + {n}, {c}) => a n c
        df = df.select({a}, {b}, {c}).toDF({n}, {m}, {a}) => n m a
        df = df.withColumnRenamed({a}, {n}) => rename
        df = df.drop({a}) => * -a
        df = df.na.fill({{{a}: 9}}) => *
        df = df.filter({x} > 0) => *
        df = df.where({a} + ' != 1') => *
        df = df.dropna(subset=[{a}]) => *
        df = df.distinct() => *
        df = df.groupBy({a}).agg(F.sum({b}).alias({n}), F.count('*').alias({m})) => a n m
        df = df.join(t.select(F.col({k}).alias({a}), F.col({v}).alias({n})), {a}, 'full') => a * -a n
        r = t.select(F.col({k}).alias({m}), F.col({v}).alias({n})); df = df.join(r, F.col({a}) == r[{m}], 'left').drop(r[{m}]) => * n
        df = df.select([F.col(name) for name in df.columns if name != {a}]) => * -a
        for name in df.columns: df = df.withColumn(name, F.abs(name)) => *
        df = df.toDF(*['p_' + name for name in df.columns]).select(F.col('p_' + {a}).alias({n}), F.col('p_' + {b}).alias({m}), F.col('p_' + {c}).alias({c})) => n m c
        df = df.groupBy({a}).agg(F.max(F.struct({b}, {c})).alias('s')).select({a}, 's.*') => a b c
        df = df.select({a}, F.stack(F.lit(2), F.lit(1), F.col({b}) * 1.0, F.lit(2), F.col({c}) * 1.0).alias({n}, {m})) => a n m
        df = df.withColumn({n}, F.array(F.struct({a}, {b}))[0][{b}]) => * n
        df = df.alias('l').join(t.alias('r'), F.col('l.' + {a}) == F.col('r.' + {k}), 'left').selectExpr('l.' + {b}, 'r.' + {v} + ' AS ' + {n}, 'l.' + {c}) => b n c
        df = df.select({a}, {b}, {c}).union(t) => a b c
        df = df.unionByName(t.select(F.col({v}).alias({a})), allowMissingColumns=True) => *
        df.createOrReplaceTempView('w'); df = spark.sql('SELECT *, ' + {a} + ' * 2 AS ' + {n} + ' FROM w') => * n
    """),
)


class Programs:
    def __init__(self, library, seed):
        self.library, self.random = library, Random(seed)
        self.columns, self.made = list(SCHEMA["s.csv"]), 0

    def program(self):
        library = self.library
        reads = [
            f"{name} = {library.read.format(path)}"
            for name, path in zip(("df", "t", "u"), SCHEMA, strict=True)
        ]
        steps = [self.step() for _ in range(self.random.randint(1, 5))]
        return "\n".join([library.opening, *reads, *steps, library.write])

    def step(self):
        code, _, left = self.random.choice(self.library.steps).partition(" => ")
        if len(self.columns) < 4 and left.endswith("-a"):
            return self.step()
        self.made += 1
        names = dict(zip("abc", self.random.sample(self.columns, 3), strict=True))
        names |= dict(zip("kv", self.random.sample(SCHEMA["t.csv"], 2), strict=True))
        names |= {"n": f"n{self.made}", "m": f"m{self.made}"}
        names |= {f"b{suffix}": names["b"] + suffix for suffix in ("_r", "_right")}
        code = code.format(x=self.expression(2), **{key: repr(name) for key, name in names.items()})
        self.columns = self.after(left.split(), names)
        return code

    def after(self, words, names):
        changed = {
            "swap": {names["a"]: names["b"], names["b"]: names["a"]},
            "rename": {names["a"]: names["n"]},
        }
        if words[0] in changed:
            return [changed[words[0]].get(each, each) for each in self.columns]
        kept = [each for each in self.columns if "-a" not in words or each != names["a"]]
        return [name for word in words if word != "-a" for name in (kept if word == "*" else [names[word]])]

    def expression(self, depth):
        if not depth or self.random.random() < 0.3:
            return self.random.choice(self.library.column).format(self.random.choice(self.columns))
        return self.random.choice(self.library.expressions).format(
            **{key: self.expression(depth - 1) for key in "xyz"}
        )
