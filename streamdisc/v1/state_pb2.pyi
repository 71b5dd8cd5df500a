from streamdisc.v1 import monitor_pb2 as _monitor_pb2
from streamdisc.v1 import rows_pb2 as _rows_pb2
from streamdisc.v1 import settings_pb2 as _settings_pb2
from streamdisc.v1 import version_pb2 as _version_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class SavedFile(_message.Message):
    __slots__ = ("magic", "format", "state", "digest")
    MAGIC_FIELD_NUMBER: _ClassVar[int]
    FORMAT_FIELD_NUMBER: _ClassVar[int]
    STATE_FIELD_NUMBER: _ClassVar[int]
    DIGEST_FIELD_NUMBER: _ClassVar[int]
    magic: str
    format: int
    state: bytes
    digest: bytes
    def __init__(self, magic: _Optional[str] = ..., format: _Optional[int] = ..., state: _Optional[bytes] = ..., digest: _Optional[bytes] = ...) -> None: ...

class State(_message.Message):
    __slots__ = ("settings", "output", "shard", "names", "numeric", "unbinned", "classes", "summary", "born", "due", "blank", "versions", "tags", "pinned", "baseline", "retired", "monitor", "recounted")
    class TagsEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: int
        def __init__(self, key: _Optional[str] = ..., value: _Optional[int] = ...) -> None: ...
    class Retired(_message.Message):
        __slots__ = ("numbers",)
        NUMBERS_FIELD_NUMBER: _ClassVar[int]
        numbers: _containers.RepeatedScalarFieldContainer[float]
        def __init__(self, numbers: _Optional[_Iterable[float]] = ...) -> None: ...
    SETTINGS_FIELD_NUMBER: _ClassVar[int]
    OUTPUT_FIELD_NUMBER: _ClassVar[int]
    SHARD_FIELD_NUMBER: _ClassVar[int]
    NAMES_FIELD_NUMBER: _ClassVar[int]
    NUMERIC_FIELD_NUMBER: _ClassVar[int]
    UNBINNED_FIELD_NUMBER: _ClassVar[int]
    CLASSES_FIELD_NUMBER: _ClassVar[int]
    SUMMARY_FIELD_NUMBER: _ClassVar[int]
    BORN_FIELD_NUMBER: _ClassVar[int]
    DUE_FIELD_NUMBER: _ClassVar[int]
    BLANK_FIELD_NUMBER: _ClassVar[int]
    VERSIONS_FIELD_NUMBER: _ClassVar[int]
    TAGS_FIELD_NUMBER: _ClassVar[int]
    PINNED_FIELD_NUMBER: _ClassVar[int]
    BASELINE_FIELD_NUMBER: _ClassVar[int]
    RETIRED_FIELD_NUMBER: _ClassVar[int]
    MONITOR_FIELD_NUMBER: _ClassVar[int]
    RECOUNTED_FIELD_NUMBER: _ClassVar[int]
    settings: _settings_pb2.Settings
    output: str
    shard: bool
    names: _containers.RepeatedCompositeFieldContainer[_rows_pb2.Name]
    numeric: _containers.RepeatedScalarFieldContainer[bool]
    unbinned: _containers.RepeatedCompositeFieldContainer[_rows_pb2.Name]
    classes: _containers.RepeatedCompositeFieldContainer[_rows_pb2.Label]
    summary: Summary
    born: _containers.RepeatedScalarFieldContainer[float]
    due: _containers.RepeatedScalarFieldContainer[int]
    blank: _version_pb2.Version
    versions: _containers.RepeatedCompositeFieldContainer[_version_pb2.Version]
    tags: _containers.ScalarMap[str, int]
    pinned: int
    baseline: int
    retired: _containers.RepeatedCompositeFieldContainer[State.Retired]
    monitor: _monitor_pb2.Monitor
    recounted: _version_pb2.Version
    def __init__(self, settings: _Optional[_Union[_settings_pb2.Settings, _Mapping]] = ..., output: _Optional[str] = ..., shard: _Optional[bool] = ..., names: _Optional[_Iterable[_Union[_rows_pb2.Name, _Mapping]]] = ..., numeric: _Optional[_Iterable[bool]] = ..., unbinned: _Optional[_Iterable[_Union[_rows_pb2.Name, _Mapping]]] = ..., classes: _Optional[_Iterable[_Union[_rows_pb2.Label, _Mapping]]] = ..., summary: _Optional[_Union[Summary, _Mapping]] = ..., born: _Optional[_Iterable[float]] = ..., due: _Optional[_Iterable[int]] = ..., blank: _Optional[_Union[_version_pb2.Version, _Mapping]] = ..., versions: _Optional[_Iterable[_Union[_version_pb2.Version, _Mapping]]] = ..., tags: _Optional[_Mapping[str, int]] = ..., pinned: _Optional[int] = ..., baseline: _Optional[int] = ..., retired: _Optional[_Iterable[_Union[State.Retired, _Mapping]]] = ..., monitor: _Optional[_Union[_monitor_pb2.Monitor, _Mapping]] = ..., recounted: _Optional[_Union[_version_pb2.Version, _Mapping]] = ...) -> None: ...

class Summary(_message.Message):
    __slots__ = ("rows", "unit", "panes", "phase", "detector")
    class Attribute(_message.Message):
        __slots__ = ("lows", "highs", "counts", "room", "common", "waiting_values", "waiting_labels", "waiting_weights", "apart")
        LOWS_FIELD_NUMBER: _ClassVar[int]
        HIGHS_FIELD_NUMBER: _ClassVar[int]
        COUNTS_FIELD_NUMBER: _ClassVar[int]
        ROOM_FIELD_NUMBER: _ClassVar[int]
        COMMON_FIELD_NUMBER: _ClassVar[int]
        WAITING_VALUES_FIELD_NUMBER: _ClassVar[int]
        WAITING_LABELS_FIELD_NUMBER: _ClassVar[int]
        WAITING_WEIGHTS_FIELD_NUMBER: _ClassVar[int]
        APART_FIELD_NUMBER: _ClassVar[int]
        lows: _containers.RepeatedScalarFieldContainer[float]
        highs: _containers.RepeatedScalarFieldContainer[float]
        counts: _containers.RepeatedScalarFieldContainer[float]
        room: _containers.RepeatedScalarFieldContainer[int]
        common: _containers.RepeatedScalarFieldContainer[int]
        waiting_values: _containers.RepeatedScalarFieldContainer[float]
        waiting_labels: _containers.RepeatedScalarFieldContainer[int]
        waiting_weights: _containers.RepeatedScalarFieldContainer[float]
        apart: _containers.RepeatedScalarFieldContainer[float]
        def __init__(self, lows: _Optional[_Iterable[float]] = ..., highs: _Optional[_Iterable[float]] = ..., counts: _Optional[_Iterable[float]] = ..., room: _Optional[_Iterable[int]] = ..., common: _Optional[_Iterable[int]] = ..., waiting_values: _Optional[_Iterable[float]] = ..., waiting_labels: _Optional[_Iterable[int]] = ..., waiting_weights: _Optional[_Iterable[float]] = ..., apart: _Optional[_Iterable[float]] = ...) -> None: ...
    class WeightedRows(_message.Message):
        __slots__ = ("rows", "weights")
        ROWS_FIELD_NUMBER: _ClassVar[int]
        WEIGHTS_FIELD_NUMBER: _ClassVar[int]
        rows: _rows_pb2.Rows
        weights: _containers.RepeatedScalarFieldContainer[float]
        def __init__(self, rows: _Optional[_Union[_rows_pb2.Rows, _Mapping]] = ..., weights: _Optional[_Iterable[float]] = ...) -> None: ...
    class Pane(_message.Message):
        __slots__ = ("rows", "totals", "attributes", "sample", "priorities", "threshold")
        ROWS_FIELD_NUMBER: _ClassVar[int]
        TOTALS_FIELD_NUMBER: _ClassVar[int]
        ATTRIBUTES_FIELD_NUMBER: _ClassVar[int]
        SAMPLE_FIELD_NUMBER: _ClassVar[int]
        PRIORITIES_FIELD_NUMBER: _ClassVar[int]
        THRESHOLD_FIELD_NUMBER: _ClassVar[int]
        rows: int
        totals: _containers.RepeatedScalarFieldContainer[float]
        attributes: _containers.RepeatedCompositeFieldContainer[Summary.Attribute]
        sample: Summary.WeightedRows
        priorities: _containers.RepeatedScalarFieldContainer[float]
        threshold: float
        def __init__(self, rows: _Optional[int] = ..., totals: _Optional[_Iterable[float]] = ..., attributes: _Optional[_Iterable[_Union[Summary.Attribute, _Mapping]]] = ..., sample: _Optional[_Union[Summary.WeightedRows, _Mapping]] = ..., priorities: _Optional[_Iterable[float]] = ..., threshold: _Optional[float] = ...) -> None: ...
    class Detector(_message.Message):
        __slots__ = ("edges", "counts", "before", "wary", "heaviest", "block")
        EDGES_FIELD_NUMBER: _ClassVar[int]
        COUNTS_FIELD_NUMBER: _ClassVar[int]
        BEFORE_FIELD_NUMBER: _ClassVar[int]
        WARY_FIELD_NUMBER: _ClassVar[int]
        HEAVIEST_FIELD_NUMBER: _ClassVar[int]
        BLOCK_FIELD_NUMBER: _ClassVar[int]
        edges: _containers.RepeatedScalarFieldContainer[float]
        counts: _containers.RepeatedScalarFieldContainer[float]
        before: _containers.RepeatedScalarFieldContainer[float]
        wary: _containers.RepeatedScalarFieldContainer[int]
        heaviest: _containers.RepeatedScalarFieldContainer[float]
        block: Summary.WeightedRows
        def __init__(self, edges: _Optional[_Iterable[float]] = ..., counts: _Optional[_Iterable[float]] = ..., before: _Optional[_Iterable[float]] = ..., wary: _Optional[_Iterable[int]] = ..., heaviest: _Optional[_Iterable[float]] = ..., block: _Optional[_Union[Summary.WeightedRows, _Mapping]] = ...) -> None: ...
    ROWS_FIELD_NUMBER: _ClassVar[int]
    UNIT_FIELD_NUMBER: _ClassVar[int]
    PANES_FIELD_NUMBER: _ClassVar[int]
    PHASE_FIELD_NUMBER: _ClassVar[int]
    DETECTOR_FIELD_NUMBER: _ClassVar[int]
    rows: int
    unit: float
    panes: _containers.RepeatedCompositeFieldContainer[Summary.Pane]
    phase: int
    detector: Summary.Detector
    def __init__(self, rows: _Optional[int] = ..., unit: _Optional[float] = ..., panes: _Optional[_Iterable[_Union[Summary.Pane, _Mapping]]] = ..., phase: _Optional[int] = ..., detector: _Optional[_Union[Summary.Detector, _Mapping]] = ...) -> None: ...
