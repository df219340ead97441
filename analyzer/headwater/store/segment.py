"""One sorted file of a table that only grows. A look-up in a large one reads a few row groups."""

import io
import threading
import zlib
from collections.abc import Iterator
from functools import cached_property, partial

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from headwater.model.errors import DamagedStoreError, StoreError
from headwater.store import table_file, tables
from headwater.store.files import Files
from headwater.store.table_file import TableFile

_SMALL = 1 << 20  # bytes that are fetched in one request, and kept
_ENDING = 1 << 17  # bytes, which hold the footer of all but the largest files


class Segment:
    def __init__(self, files: Files, file: TableFile) -> None:
        self.files = files
        self.file = file
        self._schema = tables.IN_MEMORY[file.table]
        self._ranges = _Ranges(files, file)
        self._lock = threading.Lock()

    def whole(self, columns: list[str] | None = None) -> pa.Table:
        data = self._data if self.file.size <= _SMALL else table_file.read(self.files, self.file)
        return self._in_memory(tables.decode(self.file.table, data, columns))

    def find(self, column: str, values: pa.Array) -> list[pa.Table]:
        if column == self._schema.names[0]:
            values = values.filter(
                pc.and_(pc.greater_equal(values, self.file.first), pc.less_equal(values, self.file.last))
            )
        if not len(values):
            return []
        try:
            with self._lock:
                return list(self._in_row_groups(column, values))
        except (OSError, ValueError, pa.ArrowException, StoreError):
            rows = self.whole()  # which turns to the copy, or says what is wrong
            return [rows.filter(pc.is_in(rows[column], values))]

    def _in_row_groups(self, column: str, values: pa.Array) -> Iterator[pa.Table]:
        for group in self._row_groups(column, values):
            self._fetch(group, column)
            keys = self._parquet.read_row_group(group, [column], use_threads=False)[0]
            if pc.any(hits := pc.is_in(keys, values)).as_py():
                self._fetch(group)
                rows = self._parquet.read_row_group(group, use_threads=False).filter(hits)
                yield self._in_memory(tables.with_defaults(self.file.table, rows))

    def _fetch(self, group: int, column: str | None = None) -> None:
        """Fetch a row group in one request. Keys other than the first are not sorted, and are read alone."""
        if self.file.size > _SMALL and column in (None, self._schema.names[0]):
            metadata = self._parquet.metadata.row_group(group)
            chunks = [metadata.column(each) for each in range(metadata.num_columns)]
            start = min(each.dictionary_page_offset or each.data_page_offset for each in chunks)
            self._ranges.hold(start, start + sum(each.total_compressed_size for each in chunks))

    def _row_groups(self, column: str, values: pa.Array) -> list[int]:
        """Those whose statistics allow for any of the values."""
        if self.file.size <= _SMALL:
            return list(range(self._parquet.num_row_groups))
        from pyarrow.dataset import ParquetFileFormat  # slow to import

        key, (least, greatest) = pc.field(column), pc.min_max(values).values()
        fragment = ParquetFileFormat().make_fragment(self._footer)
        possible = fragment.subset((key >= least) & (key <= greatest) & key.isin(values))
        return [group.id for group in possible.row_groups]

    def _in_memory(self, rows: pa.Table) -> pa.Table:
        return rows.cast(pa.schema(map(self._schema.field, rows.column_names)))

    @cached_property
    def _data(self) -> bytes:
        return table_file.read(self.files, self.file)

    @cached_property
    def _footer(self) -> pa.Buffer:
        read, size = partial(self.files.read, self.file.path), self.file.size
        ending = read(max(size - _ENDING, 0), size)
        length = table_file.footer_length(ending)
        footer = ending[-length:] if length <= len(ending) else read(max(size - length, 0), size)
        if zlib.crc32(footer) != self.file.footer_crc32:
            raise DamagedStoreError(self.file.path)
        copy = pa.BufferOutputStream()  # Arrow's own threads will read it, so it must not be Python's
        copy.write(footer)
        return copy.getvalue()

    @cached_property
    def _parquet(self) -> pq.ParquetFile:
        if self.file.size <= _SMALL:
            return pq.ParquetFile(pa.BufferReader(self._data), pre_buffer=False)
        return pq.ParquetFile(
            self._ranges,
            metadata=pq.read_metadata(pa.BufferReader(self._footer)),
            page_checksum_verification=True,
            pre_buffer=False,
        )


class _Ranges(io.RawIOBase):
    """A stored file as pyarrow wants it: seekable, and fetched only in the parts that are read."""

    def __init__(self, files: Files, file: TableFile) -> None:
        self._files, self._file, self._at = files, file, 0
        self._held_from, self._held = 0, b""

    def hold(self, start: int, end: int) -> None:
        """Fetch a part ahead of its reads, in place of the last."""
        self._held_from, self._held = start, self._part(start, end)

    def readable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        self._at = offset + (0, self._at, self._file.size)[whence]
        return self._at

    def read(self, size: int = -1) -> bytes:
        end = self._file.size if size < 0 else min(self._at + size, self._file.size)
        data = self._part(self._at, end) if end > self._at else b""
        self._at += len(data)
        return data

    def _part(self, start: int, end: int) -> bytes:
        if self._held_from <= start and end <= self._held_from + len(self._held):
            return self._held[start - self._held_from : end - self._held_from]
        return self._files.read(self._file.path, start, end)
