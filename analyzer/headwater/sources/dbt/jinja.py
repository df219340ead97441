"""Renders a node's Jinja as dbt would, with the manifest's macros. What needs the warehouse is unknown."""

import json
import re
from collections import defaultdict
from collections.abc import Callable, Mapping
from copy import deepcopy
from functools import partial
from typing import Any, NoReturn

from jinja2 import Template

from headwater.model.naming.resolver import Naming
from headwater.sources.dbt.manifest import DbtManifest, Node, setting, written
from headwater.templates.render import Rendered, Renderer
from headwater.templates.sandbox import Sandbox
from headwater.templates.unknown import Known, Unknown

_WORD = re.compile(r"\w+")
_TEST_TAG = re.compile(r"(\{%-?\s*)(?:(end)test\b|test\s+)")
_PARENT_ADAPTERS = {"redshift": "postgres", "databricks": "spark"}
_COLUMN_TYPES = {
    "translate_type": str,
    "string_type": "varchar({})".format,
    "numeric_type": "{}({}, {})".format,
}

Ref = Callable[..., Any]


class Macros:
    """Those of a manifest. The project's own come first, then dbt's, then those of packages."""

    def __init__(self, manifest: DbtManifest) -> None:
        self.sandbox, self._compiled = Sandbox(), dict[str, Template]()
        self.sandbox.filters |= dict.fromkeys(
            ("as_bool", "as_number", "as_text", "as_native"), lambda value: value
        )
        self.by_name: dict[str, list[Node]] = defaultdict(list)
        order = {manifest.project: 0, f"dbt_{manifest.adapter}": 1, "dbt": 2}
        for macro in sorted(manifest.macros.values(), key=lambda each: order.get(each["package_name"], 3)):
            self.by_name[macro["name"]].append(macro)
        self.packages = {each["package_name"] for each in manifest.macros.values()}
        self._prefixes = [
            f"{e}__" for e in (manifest.adapter, _PARENT_ADAPTERS.get(manifest.adapter), "default")
        ]

    def find(self, name: str, package: str | None = None) -> Node | None:
        return next((m for m in self.by_name.get(name, ()) if package in (None, m["package_name"])), None)

    def dispatched(self, name: str) -> Node | None:
        return next(filter(None, (self.find(prefix + name) for prefix in self._prefixes)), None)

    def behind(self, text: str) -> list[str]:
        """The source of each macro that a text may call, at any depth, but for dbt's own."""
        found: dict[str, str] = {}
        pending = [text]
        while pending:
            words = set(_WORD.findall(pending.pop()))
            for name in words.union(prefix + each for each in words for prefix in self._prefixes):
                for macro in self.by_name.get(name, ()):
                    if macro["unique_id"] not in found and macro["package_name"] != "dbt":
                        pending.append(found.setdefault(macro["unique_id"], macro["macro_sql"]))
        return [found[id] for id in sorted(found)]

    def template(self, macro: Node) -> Template:
        if macro["unique_id"] not in self._compiled:
            text = _TEST_TAG.sub(
                lambda tag: tag[1] + ("endmacro" if tag[2] else "macro test_"), macro["macro_sql"]
            )
            self._compiled[macro["unique_id"]] = self.sandbox.from_string(text)
        return self._compiled[macro["unique_id"]]


class RelationName(str):
    """A relation as SQL writes it, with the parts that macros ask for."""

    database: str | None
    schema: str | None
    identifier: str
    name: str
    table: str

    @classmethod
    def of(cls, node: Node) -> "RelationName":
        relation = cls(written(node))
        relation.database, relation.schema = node.get("database"), node.get("schema")
        relation.identifier = relation.name = relation.table = (
            node.get("identifier") or node.get("alias") or ""
        )
        return relation

    def render(self) -> str:
        return str(self)


class _MacroReturn(Exception):
    """Carries a macro's value out of it."""


class NodeContext:
    """The names that one node's Jinja can use. `queries` gathers the SQL that its macros run on the side."""

    def __init__(
        self, node: Node, manifest: DbtManifest, macros: Macros, ref: Ref, is_incremental: bool
    ) -> None:
        self._macros, self._dialect, self.queries = macros, manifest.dialect, list[str]()
        config = _Config("config", node.get("config") or {})
        self._values: dict[str, Any] = {
            "ref": ref,
            "source": lambda *names: self._source(manifest, names),
            "var": partial(_var, manifest.variables(node["package_name"])),
            "api": Known("api", dict.fromkeys(("Column", "column"), _COLUMN_TYPES)),
            "fromjson": lambda text, *_: text if isinstance(text, Unknown) else json.loads(text),
            "tojson": json.dumps,
            "config": config,
            "this": RelationName.of(node),
            "model": Known(
                "model", {name: node.get(name) for name in ("name", "alias", "schema", "unique_id")}
            ),
            "target": Known("target", manifest.target),
            "adapter": Known("adapter", {"dispatch": self._dispatch, "type": lambda: manifest.adapter}),
            "is_incremental": lambda: is_incremental and setting(node, "materialized") == "incremental",
            "execute": True,
            "return": _return,
            "run_query": self._run_query,
            "statement": lambda *_, caller, **__: self._run_query(caller()) and "",
            **dict.fromkeys(("log", "print"), lambda *_, **__: ""),
        }

    def render(self, text: str, file: str, values: Mapping[str, Any] = {}) -> Rendered:
        """If a macro fails for want of the warehouse, the text is read with every macro unknown."""
        for names in (self._names(text), self._values):
            self.queries.clear()
            renderer = Renderer({**names, **values}, self._macros.sandbox, Naming())
            if (rendered := renderer.render(text, file, None, self._dialect)).sql is not None:
                break
        return rendered

    def _names(self, text: str, package: str | None = None) -> dict[str, Any]:
        macros, words = self._macros, set(_WORD.findall(text))
        names: dict[str, Any] = {
            word: self._callable(word, package) for word in words & macros.by_name.keys()
        }
        for each in words & macros.packages:
            own = {word: self._callable(word, each) for word in words if macros.find(word, each)}
            names[each] = Known(each, own)
        return names | self._values

    def _callable(self, name: str, package: str | None) -> Callable[..., Any]:
        return partial(self._call, self._macros.find(name, package) or self._macros.by_name[name][0])

    def _call(self, macro: Node, /, *arguments: Any, **options: Any) -> Any:
        module = self._macros.template(macro).make_module(
            self._names(macro["macro_sql"], macro["package_name"])
        )
        try:
            return getattr(module, macro["name"])(*arguments, **options)
        except _MacroReturn as returned:
            return returned.args[0]

    def _dispatch(self, macro_name: str, *_: Any, **__: Any) -> Any:
        macro = self._macros.dispatched(macro_name)
        return partial(self._call, macro) if macro else Unknown(name=macro_name)

    def _run_query(self, sql: Any) -> Unknown:
        self.queries.append(str(sql))
        return Unknown(name="run_query")

    def _source(self, manifest: DbtManifest, names: tuple[str, ...]) -> Any:
        node = manifest.sources.get(names)
        return RelationName.of(node) if node else Unknown(name=".".join(names))


class _Config(Known):
    def __call__(self, *arguments: Any, **options: Any) -> str:
        return ""


def _var(variables: Mapping[str, Any] | None, name: str, default: Any = ...) -> Any:
    """Its default stands only where the files that could set it are known not to."""
    value = Known("var", {}).get(name, default) if variables is None else variables.get(name, default)
    return (
        Unknown(name=f"var.{name}")
        if value is ... or (isinstance(value, str) and "{{" in value)
        else deepcopy(value)
    )


def _return(value: Any) -> NoReturn:
    raise _MacroReturn(value)
