"""Writing rows to CSV, JSON or Parquet as they come, so that a file of any length takes the memory of one chunk."""

import io
import json
from collections.abc import Callable, Iterable, Mapping
from csv import writer
from itertools import chain
from typing import Any, BinaryIO

import pyarrow as pa
from pyarrow import csv, parquet

from guinote.analysis.output.escaping import as_text


def write_csv(chunks: Iterable[pa.Table], file: BinaryIO) -> None:
    for number, rows in enumerate(chunks):
        if number == 0:
            file.write(_header(rows.column_names))
        if "rule" in rows.column_names:
            names = rows["rule"].combine_chunks()
            guarded = pa.DictionaryArray.from_arrays(names.indices, list(map(as_text, names.dictionary.to_pylist())))
            rows = rows.set_column(rows.column_names.index("rule"), "rule", guarded)
        buffer = pa.BufferOutputStream()
        csv.write_csv(rows, buffer, csv.WriteOptions(include_header=False))
        file.write(buffer.getvalue())


def _header(names: Iterable[str]) -> bytes:
    """Quoted only where it must be; pyarrow would quote every name."""
    line = io.StringIO()
    writer(line, lineterminator="\n").writerow(map(as_text, names))
    return line.getvalue().encode()


def write_json(chunks: Iterable[pa.Table], file: BinaryIO, about: Callable[[], Mapping[str, Any]]) -> None:
    """One object: the `rows`, and then what `about` says once they are written."""
    chunks = iter(chunks)
    first = next(chunks)  # before anything is written, since a policy's fault mostly shows at once
    file.write(b'{"rows": [\n')
    for number, rows in enumerate(filter(len, chain([first], chunks))):
        file.write((",\n" * bool(number) + ",\n".join(map(json.dumps, rows.to_pylist()))).encode())
    file.write(f"\n], {json.dumps(about()).removeprefix('{')}\n".encode())


def write_parquet(chunks: Iterable[pa.Table], file: BinaryIO, about: Mapping[str, Any]) -> None:
    """`about` goes where pandas looks for a frame's `attrs`."""
    chunks = iter(chunks)
    first = next(chunks)
    schema = first.schema.with_metadata({"PANDAS_ATTRS": json.dumps(about)})
    with parquet.ParquetWriter(file, schema) as written:
        for rows in filter(len, chain([first], chunks)):
            written.write_table(rows)
