"""What a check asks of git. Nothing in the repository changes, but that a missing revision is fetched."""

import os
import subprocess
from collections.abc import Iterable
from pathlib import Path

from headwater.model.errors import InputError
from headwater.model.redaction import without_credentials

_LONGEST_SECONDS = 300
_DEEPEN = 1000  # commits
_EMPTY_TREE = "4b825dc642cb6eb9a060e54bf8d69288fbee4904"


class Repository:
    def __init__(self, top: Path) -> None:
        self.top = top

    def common_commit(self, revision: str) -> str:
        """Where the branch left that revision, so that what was merged since is not taken for removed."""
        if not revision or revision.startswith("-"):
            raise InputError(f"{revision!r} is not a git revision. Give one such as origin/main.")
        commit = self._run("rev-parse", "--verify", "--quiet", f"{revision}^{{commit}}", must=False)
        if not commit and revision == "HEAD":
            return _EMPTY_TREE  # before the first commit
        commit = commit or self._fetch(revision)
        if not self._run("merge-base", "HEAD", commit, must=False) and self._is_cut_off_from(commit):
            self._run(
                "fetch",
                "--quiet",
                "--no-tags",
                f"--deepen={_DEEPEN}",
                "--",
                self._remote(revision),
                commit,
                must=False,
            )
        return self._run("merge-base", "HEAD", commit, must=False) or commit

    def present_files(self) -> list[str]:
        """The paths from the top of all that is tracked, or new and not ignored."""
        return self._names("ls-files", "-z", "--cached", "--others", "--exclude-standard")

    def untracked(self, ignored_only: bool) -> list[str]:
        """Files, and whole folders."""
        which = ["--ignored", "--exclude-standard"] if ignored_only else []
        return self._names("ls-files", "-z", "--others", "--directory", *which)

    def files_at(self, commit: str) -> list[str]:
        return self._names("ls-tree", "-z", "-r", "--name-only", commit)

    def text_at(self, commit: str, file: Path) -> str:
        """Empty if the commit has no such file."""
        return self._run("show", f"{commit}:{file.relative_to(self.top).as_posix()}", must=False)

    def changed_files(self, commit: str) -> list[str]:
        """Those that are edited, added or deleted since a commit, whether that is committed or not."""
        new = self._names("ls-files", "-z", "--others", "--exclude-standard")
        return [*self._names("diff", "-z", "--name-only", "--no-renames", commit, "--"), *new]

    def check_out(self, commit: str, names: Iterable[str], folder: Path) -> None:
        """Write these files as they were into a folder, by way of an index beside it."""
        index = {"GIT_INDEX_FILE": str(folder.with_name("index"))}
        self._run("read-tree", commit, environment=index)
        command = "checkout-index", "--force", f"--prefix={folder}/", "-z", "--stdin"
        self._run(*command, text="\0".join(names), environment=index)

    def _fetch(self, revision: str) -> str:
        """A clone in CI has only the commit that it tests."""
        remote = self._remote(revision)
        branch, depth = revision.removeprefix(f"{remote}/"), ["--depth=1"] if self._is_shallow() else []
        try:
            self._run("fetch", "--quiet", "--no-tags", *depth, "--", remote, branch)
        except InputError as error:
            message = f"The repository has no revision {revision!r}, and it cannot be fetched. {error}"
            raise InputError(message) from None
        return self._run("rev-parse", "FETCH_HEAD^{commit}")

    def _remote(self, revision: str) -> str:
        first = revision.partition("/")[0]
        return first if first in self._run("remote").split() else "origin"

    def _is_shallow(self) -> bool:
        return self._run("rev-parse", "--is-shallow-repository") == "true"

    def _is_cut_off_from(self, commit: str) -> bool:
        """Whether a shallow clone may lack the history between HEAD and a commit."""
        return self._is_shallow() and f"\nparent {commit}" not in self._run(
            "cat-file", "commit", "HEAD", must=False
        )

    def _names(self, *arguments: str) -> list[str]:
        return sorted(set(self._run(*arguments).split("\0")) - {""})

    def _run(
        self, *arguments: str, must: bool = True, text: str = "", environment: dict[str, str] | None = None
    ) -> str:
        try:
            done = subprocess.run(
                ["git", "-C", str(self.top), *arguments],
                input=text,
                capture_output=True,
                encoding="utf-8",
                errors="surrogateescape",
                env={**os.environ, "GIT_TERMINAL_PROMPT": "0", **(environment or {})},
                timeout=_LONGEST_SECONDS,
            )
        except (OSError, subprocess.TimeoutExpired) as error:
            raise InputError(f"--base needs git, which could not be run: {error}") from None
        if must and done.returncode:
            raise InputError(f"git {arguments[0]} failed: {without_credentials(done.stderr.strip())}")
        return "" if done.returncode else done.stdout.strip("\n")
