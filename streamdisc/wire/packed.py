"""Moving an array into a repeated field in one copy."""

from typing import Any

from google.protobuf.descriptor import FieldDescriptor
from google.protobuf.message import Message
from google.protobuf.wrappers_pb2 import BytesValue
from numpy.typing import NDArray

_DTYPES = {FieldDescriptor.TYPE_DOUBLE: "<f8", FieldDescriptor.TYPE_SFIXED32: "<i4"}
_FEW = 64


def fill(message: Message, field: str, array: NDArray[Any]) -> None:
    """Append a 1-D array to a repeated double or sfixed32 field whose number is under 16.

    `extend` converts item by item. But on the wire such a field is a one-byte tag, a length and
    the array's own bytes, just like a bytes field, and parsing that is ten times as fast.
    """
    if len(array) <= _FEW:
        getattr(message, field).extend(array.tolist())
        return
    target = message.DESCRIPTOR.fields_by_name[field]
    packed = BytesValue(value=array.astype(_DTYPES[target.type], copy=False).tobytes())
    message.MergeFromString(bytes([target.number << 3 | 2]) + packed.SerializeToString()[1:])
