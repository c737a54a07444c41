"""Net files: an .npz archive of integer arrays with a JSON header. Nothing in one is ever unpickled."""

import hashlib
import io
import json
import zipfile
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import Any

import numpy as np
from numpy.lib import format as npy
from numpy.typing import NDArray

from guinote.engine import limits
from guinote.engine.errors import InputError, located, shortened
from guinote.engine.inputs.files import PathLike, read_bytes
from guinote.engine.inputs.schema import validated
from guinote.engine.kernel.net import layout
from guinote.engine.messages import message
from guinote.engine.nets.header import FORMAT, Header

Arrays = Mapping[str, NDArray[Any]]

BAD_INPUT = message(
    "{name}: the net is damaged: its input `{text}` cannot be worked out. Copy it again, or make one with "
    "`guinote train`."
)
_BAD_ARRAY = message(
    "the net is damaged: its `{name}` is missing or does not fit the rest. Copy it again, or make one with "
    "`guinote train`."
)


@dataclass(frozen=True, eq=False, repr=False)
class Net:
    """A checked net. Its `arrays` are `planes`, `numbers`, `weights_N` and `biases_N` from 0, and `gain`."""

    name: str
    header: Header
    arrays: Arrays = field(repr=False)

    @property
    def layers(self) -> list[tuple[NDArray[np.int8], NDArray[np.int32]]]:
        """The weights, [out, in], and the biases of each dense layer."""
        numbers = [number for number in range(layout.MOST_LAYERS) if f"weights_{number}" in self.arrays]
        return [(self.arrays[f"weights_{number}"], self.arrays[f"biases_{number}"]) for number in numbers]

    @cached_property
    def digest(self) -> str:
        """Identifies how it plays."""
        played = [self.arrays["planes"], self.arrays["numbers"], *(part for layer in self.layers for part in layer)]
        data = b"".join(array.tobytes() for array in (*played, self.arrays["gain"]))
        return hashlib.sha256(self.header.inputs.model_dump_json().encode() + data).hexdigest()

    @cached_property
    def data(self) -> bytes:
        """Its file."""
        file = io.BytesIO()
        header = np.frombuffer(self.header.model_dump_json(indent=1).encode(), np.uint8)
        np.savez_compressed(file, header=header, **self.arrays)  # type: ignore[arg-type]
        return file.getvalue()

    def __reduce__(self) -> tuple[Any, ...]:
        return parse_net, (self.data, self.name)


def read_net(path: PathLike, name: str) -> Net:
    data = read_bytes(path, limits.NET_BYTES)
    with located(path):
        return parse_net(data, name)


@lru_cache(maxsize=16)
def parse_net(data: bytes, name: str) -> Net:
    """The net in the bytes of a file."""
    try:
        arrays = _unpacked(data)
        table = json.loads(arrays.pop("header").tobytes())
        found = table["format"]
    except InputError:
        raise
    except Exception:  # zipfile, zlib, numpy and json each have several ways to say that the bytes are not theirs
        raise InputError(
            message("this is not a net file, or it is damaged. Copy it again, or make one with `guinote train`.")
        ) from None
    if found not in range(1, FORMAT + 1):
        raise InputError(
            message(
                "this net has format {found}, and this version of guinote reads up to format {known}. Install a later "
                "version.",
                found=shortened(str(found)),
                known=FORMAT,
            )
        )
    net = Net(name, validated(Header, table, "header"), arrays)
    _check_shapes(net)
    vars(net)["data"] = data
    return net


def _unpacked(data: bytes) -> dict[str, NDArray[Any]]:
    """`numpy.load` would set aside as much memory as a damaged array claims to need."""
    arrays = {}
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        if sum(member.file_size for member in archive.infolist()) > limits.NET_BYTES:
            raise InputError(
                message(
                    "the net is too large once unpacked: the limit is {limit} bytes.", limit=f"{limits.NET_BYTES:_}"
                )
            )
        for member in archive.infolist():
            with archive.open(member) as file:
                npy.read_magic(file)
                shape, by_column, kind = npy.read_array_header_1_0(file)
                array = np.frombuffer(file.read(member.file_size), kind).reshape(shape, order="F" if by_column else "C")
            arrays[member.filename.removesuffix(".npy")] = array
    return arrays


def _check_shapes(net: Net) -> None:
    """The kernel trusts these, so all of them are checked."""

    def expect(name: str, kind: type, *shape: int | range) -> tuple[int, ...]:
        array, allowed = net.arrays.get(name), [[size] if isinstance(size, int) else size for size in shape]
        if array is None or array.dtype != kind or array.ndim != len(shape):
            raise InputError(_BAD_ARRAY(name=name))
        if any(size not in sizes for size, sizes in zip(array.shape, allowed, strict=True)):
            raise InputError(_BAD_ARRAY(name=name))
        return tuple(array.shape)

    def widths(step: int) -> range:
        return range(step, layout.WIDEST + 1, step)

    inputs = net.header.inputs
    if any(low > high for _, low, high in (*inputs.numbers, *inputs.settings)):
        raise InputError(_BAD_ARRAY(name="header"))
    _, width = expect("planes", np.int8, 40 * len(inputs.planes), widths(layout.FIRST_STEP))
    expect("numbers", np.int16, inputs.rows, width)
    last = max((number for number in range(layout.MOST_LAYERS) if f"weights_{number}" in net.arrays), default=0)
    for number in range(last + 1):
        outputs = layout.OUTPUTS if number == last else widths(layout.LATER_STEP)
        width, _ = expect(f"weights_{number}", np.int8, outputs, width)
        expect(f"biases_{number}", np.int32, width)
    expect("gain", np.int32, 1)
    if not 0 <= net.arrays["gain"][0] < 1 << 28:
        raise InputError(_BAD_ARRAY(name="gain"))
