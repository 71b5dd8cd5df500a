from streamdisc.v1 import rows_pb2 as _rows_pb2
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class Alert(_message.Message):
    __slots__ = ("id", "attribute", "kind", "examples", "resolved", "size", "message")
    class Kind(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
        __slots__ = ()
        KIND_UNSPECIFIED: _ClassVar[Alert.Kind]
        KIND_VALUES: _ClassVar[Alert.Kind]
        KIND_BOUNDARY: _ClassVar[Alert.Kind]
        KIND_CLASSES: _ClassVar[Alert.Kind]
        KIND_MISSING: _ClassVar[Alert.Kind]
    KIND_UNSPECIFIED: Alert.Kind
    KIND_VALUES: Alert.Kind
    KIND_BOUNDARY: Alert.Kind
    KIND_CLASSES: Alert.Kind
    KIND_MISSING: Alert.Kind
    ID_FIELD_NUMBER: _ClassVar[int]
    ATTRIBUTE_FIELD_NUMBER: _ClassVar[int]
    KIND_FIELD_NUMBER: _ClassVar[int]
    EXAMPLES_FIELD_NUMBER: _ClassVar[int]
    RESOLVED_FIELD_NUMBER: _ClassVar[int]
    SIZE_FIELD_NUMBER: _ClassVar[int]
    MESSAGE_FIELD_NUMBER: _ClassVar[int]
    id: int
    attribute: _rows_pb2.Name
    kind: Alert.Kind
    examples: int
    resolved: int
    size: float
    message: str
    def __init__(self, id: _Optional[int] = ..., attribute: _Optional[_Union[_rows_pb2.Name, _Mapping]] = ..., kind: _Optional[_Union[Alert.Kind, str]] = ..., examples: _Optional[int] = ..., resolved: _Optional[int] = ..., size: _Optional[float] = ..., message: _Optional[str] = ...) -> None: ...
