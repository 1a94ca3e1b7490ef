from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class PredictRequest(_message.Message):
    __slots__ = ("image", "traits", "demographics", "warp", "focal_length_35mm", "max_faces", "min_face_px", "include", "id", "subject")
    class DemographicsEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: str
        def __init__(self, key: _Optional[str] = ..., value: _Optional[str] = ...) -> None: ...
    IMAGE_FIELD_NUMBER: _ClassVar[int]
    TRAITS_FIELD_NUMBER: _ClassVar[int]
    DEMOGRAPHICS_FIELD_NUMBER: _ClassVar[int]
    WARP_FIELD_NUMBER: _ClassVar[int]
    FOCAL_LENGTH_35MM_FIELD_NUMBER: _ClassVar[int]
    MAX_FACES_FIELD_NUMBER: _ClassVar[int]
    MIN_FACE_PX_FIELD_NUMBER: _ClassVar[int]
    INCLUDE_FIELD_NUMBER: _ClassVar[int]
    ID_FIELD_NUMBER: _ClassVar[int]
    SUBJECT_FIELD_NUMBER: _ClassVar[int]
    image: bytes
    traits: _containers.RepeatedScalarFieldContainer[str]
    demographics: _containers.ScalarMap[str, str]
    warp: WarpOptions
    focal_length_35mm: float
    max_faces: int
    min_face_px: int
    include: _containers.RepeatedScalarFieldContainer[str]
    id: str
    subject: Position
    def __init__(self, image: _Optional[bytes] = ..., traits: _Optional[_Iterable[str]] = ..., demographics: _Optional[_Mapping[str, str]] = ..., warp: _Optional[_Union[WarpOptions, _Mapping]] = ..., focal_length_35mm: _Optional[float] = ..., max_faces: _Optional[int] = ..., min_face_px: _Optional[int] = ..., include: _Optional[_Iterable[str]] = ..., id: _Optional[str] = ..., subject: _Optional[_Union[Position, _Mapping]] = ...) -> None: ...

class WarpOptions(_message.Message):
    __slots__ = ("trust_shift", "shifts", "distance_m", "face", "format", "from_distance_m", "hold", "method")
    class ShiftsEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: float
        def __init__(self, key: _Optional[str] = ..., value: _Optional[float] = ...) -> None: ...
    TRUST_SHIFT_FIELD_NUMBER: _ClassVar[int]
    SHIFTS_FIELD_NUMBER: _ClassVar[int]
    DISTANCE_M_FIELD_NUMBER: _ClassVar[int]
    FACE_FIELD_NUMBER: _ClassVar[int]
    FORMAT_FIELD_NUMBER: _ClassVar[int]
    FROM_DISTANCE_M_FIELD_NUMBER: _ClassVar[int]
    HOLD_FIELD_NUMBER: _ClassVar[int]
    METHOD_FIELD_NUMBER: _ClassVar[int]
    trust_shift: float
    shifts: _containers.ScalarMap[str, float]
    distance_m: float
    face: int
    format: str
    from_distance_m: float
    hold: _containers.RepeatedScalarFieldContainer[str]
    method: str
    def __init__(self, trust_shift: _Optional[float] = ..., shifts: _Optional[_Mapping[str, float]] = ..., distance_m: _Optional[float] = ..., face: _Optional[int] = ..., format: _Optional[str] = ..., from_distance_m: _Optional[float] = ..., hold: _Optional[_Iterable[str]] = ..., method: _Optional[str] = ...) -> None: ...

class Position(_message.Message):
    __slots__ = ("x", "y")
    X_FIELD_NUMBER: _ClassVar[int]
    Y_FIELD_NUMBER: _ClassVar[int]
    x: float
    y: float
    def __init__(self, x: _Optional[float] = ..., y: _Optional[float] = ...) -> None: ...

class PredictResponse(_message.Message):
    __slots__ = ("faces", "faces_found", "warp", "model_version", "id", "frame")
    FACES_FIELD_NUMBER: _ClassVar[int]
    FACES_FOUND_FIELD_NUMBER: _ClassVar[int]
    WARP_FIELD_NUMBER: _ClassVar[int]
    MODEL_VERSION_FIELD_NUMBER: _ClassVar[int]
    ID_FIELD_NUMBER: _ClassVar[int]
    FRAME_FIELD_NUMBER: _ClassVar[int]
    faces: _containers.RepeatedCompositeFieldContainer[Face]
    faces_found: int
    warp: Warp
    model_version: str
    id: str
    frame: Frame
    def __init__(self, faces: _Optional[_Iterable[_Union[Face, _Mapping]]] = ..., faces_found: _Optional[int] = ..., warp: _Optional[_Union[Warp, _Mapping]] = ..., model_version: _Optional[str] = ..., id: _Optional[str] = ..., frame: _Optional[_Union[Frame, _Mapping]] = ...) -> None: ...

class PredictStreamResponse(_message.Message):
    __slots__ = ("id", "result", "error")
    ID_FIELD_NUMBER: _ClassVar[int]
    RESULT_FIELD_NUMBER: _ClassVar[int]
    ERROR_FIELD_NUMBER: _ClassVar[int]
    id: str
    result: PredictResponse
    error: Error
    def __init__(self, id: _Optional[str] = ..., result: _Optional[_Union[PredictResponse, _Mapping]] = ..., error: _Optional[_Union[Error, _Mapping]] = ...) -> None: ...

class Face(_message.Message):
    __slots__ = ("box", "confidence", "impressions", "distance", "pose", "landmarks", "embedding", "distance_sweep", "warnings", "measures", "advice")
    BOX_FIELD_NUMBER: _ClassVar[int]
    CONFIDENCE_FIELD_NUMBER: _ClassVar[int]
    IMPRESSIONS_FIELD_NUMBER: _ClassVar[int]
    DISTANCE_FIELD_NUMBER: _ClassVar[int]
    POSE_FIELD_NUMBER: _ClassVar[int]
    LANDMARKS_FIELD_NUMBER: _ClassVar[int]
    EMBEDDING_FIELD_NUMBER: _ClassVar[int]
    DISTANCE_SWEEP_FIELD_NUMBER: _ClassVar[int]
    WARNINGS_FIELD_NUMBER: _ClassVar[int]
    MEASURES_FIELD_NUMBER: _ClassVar[int]
    ADVICE_FIELD_NUMBER: _ClassVar[int]
    box: Box
    confidence: float
    impressions: _containers.RepeatedCompositeFieldContainer[Impression]
    distance: Distance
    pose: Pose
    landmarks: _containers.RepeatedCompositeFieldContainer[Point]
    embedding: _containers.RepeatedScalarFieldContainer[float]
    distance_sweep: DistanceSweep
    warnings: _containers.RepeatedScalarFieldContainer[str]
    measures: Measures
    advice: Advice
    def __init__(self, box: _Optional[_Union[Box, _Mapping]] = ..., confidence: _Optional[float] = ..., impressions: _Optional[_Iterable[_Union[Impression, _Mapping]]] = ..., distance: _Optional[_Union[Distance, _Mapping]] = ..., pose: _Optional[_Union[Pose, _Mapping]] = ..., landmarks: _Optional[_Iterable[_Union[Point, _Mapping]]] = ..., embedding: _Optional[_Iterable[float]] = ..., distance_sweep: _Optional[_Union[DistanceSweep, _Mapping]] = ..., warnings: _Optional[_Iterable[str]] = ..., measures: _Optional[_Union[Measures, _Mapping]] = ..., advice: _Optional[_Union[Advice, _Mapping]] = ...) -> None: ...

class Measures(_message.Message):
    __slots__ = ("smile", "eyes_open", "sharpness", "brightness", "frame_share")
    SMILE_FIELD_NUMBER: _ClassVar[int]
    EYES_OPEN_FIELD_NUMBER: _ClassVar[int]
    SHARPNESS_FIELD_NUMBER: _ClassVar[int]
    BRIGHTNESS_FIELD_NUMBER: _ClassVar[int]
    FRAME_SHARE_FIELD_NUMBER: _ClassVar[int]
    smile: float
    eyes_open: float
    sharpness: float
    brightness: float
    frame_share: float
    def __init__(self, smile: _Optional[float] = ..., eyes_open: _Optional[float] = ..., sharpness: _Optional[float] = ..., brightness: _Optional[float] = ..., frame_share: _Optional[float] = ...) -> None: ...

class Box(_message.Message):
    __slots__ = ("x", "y", "width", "height")
    X_FIELD_NUMBER: _ClassVar[int]
    Y_FIELD_NUMBER: _ClassVar[int]
    WIDTH_FIELD_NUMBER: _ClassVar[int]
    HEIGHT_FIELD_NUMBER: _ClassVar[int]
    x: int
    y: int
    width: int
    height: int
    def __init__(self, x: _Optional[int] = ..., y: _Optional[int] = ..., width: _Optional[int] = ..., height: _Optional[int] = ...) -> None: ...

class Impression(_message.Message):
    __slots__ = ("trait", "score", "low", "high", "percentile", "basis", "demographics_used", "read_as", "withheld")
    TRAIT_FIELD_NUMBER: _ClassVar[int]
    SCORE_FIELD_NUMBER: _ClassVar[int]
    LOW_FIELD_NUMBER: _ClassVar[int]
    HIGH_FIELD_NUMBER: _ClassVar[int]
    PERCENTILE_FIELD_NUMBER: _ClassVar[int]
    BASIS_FIELD_NUMBER: _ClassVar[int]
    DEMOGRAPHICS_USED_FIELD_NUMBER: _ClassVar[int]
    READ_AS_FIELD_NUMBER: _ClassVar[int]
    WITHHELD_FIELD_NUMBER: _ClassVar[int]
    trait: str
    score: float
    low: float
    high: float
    percentile: int
    basis: str
    demographics_used: _containers.RepeatedScalarFieldContainer[str]
    read_as: str
    withheld: str
    def __init__(self, trait: _Optional[str] = ..., score: _Optional[float] = ..., low: _Optional[float] = ..., high: _Optional[float] = ..., percentile: _Optional[int] = ..., basis: _Optional[str] = ..., demographics_used: _Optional[_Iterable[str]] = ..., read_as: _Optional[str] = ..., withheld: _Optional[str] = ...) -> None: ...

class Distance(_message.Message):
    __slots__ = ("meters", "low", "high", "method", "zone")
    METERS_FIELD_NUMBER: _ClassVar[int]
    LOW_FIELD_NUMBER: _ClassVar[int]
    HIGH_FIELD_NUMBER: _ClassVar[int]
    METHOD_FIELD_NUMBER: _ClassVar[int]
    ZONE_FIELD_NUMBER: _ClassVar[int]
    meters: float
    low: float
    high: float
    method: str
    zone: str
    def __init__(self, meters: _Optional[float] = ..., low: _Optional[float] = ..., high: _Optional[float] = ..., method: _Optional[str] = ..., zone: _Optional[str] = ...) -> None: ...

class Pose(_message.Message):
    __slots__ = ("pitch", "yaw", "roll")
    PITCH_FIELD_NUMBER: _ClassVar[int]
    YAW_FIELD_NUMBER: _ClassVar[int]
    ROLL_FIELD_NUMBER: _ClassVar[int]
    pitch: float
    yaw: float
    roll: float
    def __init__(self, pitch: _Optional[float] = ..., yaw: _Optional[float] = ..., roll: _Optional[float] = ...) -> None: ...

class Point(_message.Message):
    __slots__ = ("x", "y", "z")
    X_FIELD_NUMBER: _ClassVar[int]
    Y_FIELD_NUMBER: _ClassVar[int]
    Z_FIELD_NUMBER: _ClassVar[int]
    x: float
    y: float
    z: float
    def __init__(self, x: _Optional[float] = ..., y: _Optional[float] = ..., z: _Optional[float] = ...) -> None: ...

class DistanceSweep(_message.Message):
    __slots__ = ("points", "best_distance_m")
    POINTS_FIELD_NUMBER: _ClassVar[int]
    BEST_DISTANCE_M_FIELD_NUMBER: _ClassVar[int]
    points: _containers.RepeatedCompositeFieldContainer[SweepPoint]
    best_distance_m: float
    def __init__(self, points: _Optional[_Iterable[_Union[SweepPoint, _Mapping]]] = ..., best_distance_m: _Optional[float] = ...) -> None: ...

class SweepPoint(_message.Message):
    __slots__ = ("distance_m", "impressions", "reached_distance_m")
    DISTANCE_M_FIELD_NUMBER: _ClassVar[int]
    IMPRESSIONS_FIELD_NUMBER: _ClassVar[int]
    REACHED_DISTANCE_M_FIELD_NUMBER: _ClassVar[int]
    distance_m: float
    impressions: _containers.RepeatedCompositeFieldContainer[Impression]
    reached_distance_m: float
    def __init__(self, distance_m: _Optional[float] = ..., impressions: _Optional[_Iterable[_Union[Impression, _Mapping]]] = ..., reached_distance_m: _Optional[float] = ...) -> None: ...

class Frame(_message.Message):
    __slots__ = ("width", "height", "rotation")
    WIDTH_FIELD_NUMBER: _ClassVar[int]
    HEIGHT_FIELD_NUMBER: _ClassVar[int]
    ROTATION_FIELD_NUMBER: _ClassVar[int]
    width: int
    height: int
    rotation: int
    def __init__(self, width: _Optional[int] = ..., height: _Optional[int] = ..., rotation: _Optional[int] = ...) -> None: ...

class Warp(_message.Message):
    __slots__ = ("image", "media_type", "impressions", "reached_shifts", "from_distance_m", "reached_distance_m")
    class ReachedShiftsEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: float
        def __init__(self, key: _Optional[str] = ..., value: _Optional[float] = ...) -> None: ...
    IMAGE_FIELD_NUMBER: _ClassVar[int]
    MEDIA_TYPE_FIELD_NUMBER: _ClassVar[int]
    IMPRESSIONS_FIELD_NUMBER: _ClassVar[int]
    REACHED_SHIFTS_FIELD_NUMBER: _ClassVar[int]
    FROM_DISTANCE_M_FIELD_NUMBER: _ClassVar[int]
    REACHED_DISTANCE_M_FIELD_NUMBER: _ClassVar[int]
    image: bytes
    media_type: str
    impressions: _containers.RepeatedCompositeFieldContainer[Impression]
    reached_shifts: _containers.ScalarMap[str, float]
    from_distance_m: float
    reached_distance_m: float
    def __init__(self, image: _Optional[bytes] = ..., media_type: _Optional[str] = ..., impressions: _Optional[_Iterable[_Union[Impression, _Mapping]]] = ..., reached_shifts: _Optional[_Mapping[str, float]] = ..., from_distance_m: _Optional[float] = ..., reached_distance_m: _Optional[float] = ...) -> None: ...

class Advice(_message.Message):
    __slots__ = ("summary", "tips")
    SUMMARY_FIELD_NUMBER: _ClassVar[int]
    TIPS_FIELD_NUMBER: _ClassVar[int]
    summary: str
    tips: _containers.RepeatedCompositeFieldContainer[Tip]
    def __init__(self, summary: _Optional[str] = ..., tips: _Optional[_Iterable[_Union[Tip, _Mapping]]] = ...) -> None: ...

class Tip(_message.Message):
    __slots__ = ("factor", "text", "gain", "fixes")
    FACTOR_FIELD_NUMBER: _ClassVar[int]
    TEXT_FIELD_NUMBER: _ClassVar[int]
    GAIN_FIELD_NUMBER: _ClassVar[int]
    FIXES_FIELD_NUMBER: _ClassVar[int]
    factor: str
    text: str
    gain: float
    fixes: str
    def __init__(self, factor: _Optional[str] = ..., text: _Optional[str] = ..., gain: _Optional[float] = ..., fixes: _Optional[str] = ...) -> None: ...

class CompareRequest(_message.Message):
    __slots__ = ("images", "traits", "demographics", "focal_length_35mm", "min_face_px", "id")
    class DemographicsEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: str
        def __init__(self, key: _Optional[str] = ..., value: _Optional[str] = ...) -> None: ...
    IMAGES_FIELD_NUMBER: _ClassVar[int]
    TRAITS_FIELD_NUMBER: _ClassVar[int]
    DEMOGRAPHICS_FIELD_NUMBER: _ClassVar[int]
    FOCAL_LENGTH_35MM_FIELD_NUMBER: _ClassVar[int]
    MIN_FACE_PX_FIELD_NUMBER: _ClassVar[int]
    ID_FIELD_NUMBER: _ClassVar[int]
    images: _containers.RepeatedScalarFieldContainer[bytes]
    traits: _containers.RepeatedScalarFieldContainer[str]
    demographics: _containers.ScalarMap[str, str]
    focal_length_35mm: float
    min_face_px: int
    id: str
    def __init__(self, images: _Optional[_Iterable[bytes]] = ..., traits: _Optional[_Iterable[str]] = ..., demographics: _Optional[_Mapping[str, str]] = ..., focal_length_35mm: _Optional[float] = ..., min_face_px: _Optional[int] = ..., id: _Optional[str] = ...) -> None: ...

class CompareResponse(_message.Message):
    __slots__ = ("ranking", "verdict", "summary", "model_version", "id")
    RANKING_FIELD_NUMBER: _ClassVar[int]
    VERDICT_FIELD_NUMBER: _ClassVar[int]
    SUMMARY_FIELD_NUMBER: _ClassVar[int]
    MODEL_VERSION_FIELD_NUMBER: _ClassVar[int]
    ID_FIELD_NUMBER: _ClassVar[int]
    ranking: _containers.RepeatedCompositeFieldContainer[Ranked]
    verdict: str
    summary: str
    model_version: str
    id: str
    def __init__(self, ranking: _Optional[_Iterable[_Union[Ranked, _Mapping]]] = ..., verdict: _Optional[str] = ..., summary: _Optional[str] = ..., model_version: _Optional[str] = ..., id: _Optional[str] = ...) -> None: ...

class Ranked(_message.Message):
    __slots__ = ("index", "chance_best", "face", "faces_found", "frame", "behind_best", "reasons", "summary", "set_aside", "problem")
    INDEX_FIELD_NUMBER: _ClassVar[int]
    CHANCE_BEST_FIELD_NUMBER: _ClassVar[int]
    FACE_FIELD_NUMBER: _ClassVar[int]
    FACES_FOUND_FIELD_NUMBER: _ClassVar[int]
    FRAME_FIELD_NUMBER: _ClassVar[int]
    BEHIND_BEST_FIELD_NUMBER: _ClassVar[int]
    REASONS_FIELD_NUMBER: _ClassVar[int]
    SUMMARY_FIELD_NUMBER: _ClassVar[int]
    SET_ASIDE_FIELD_NUMBER: _ClassVar[int]
    PROBLEM_FIELD_NUMBER: _ClassVar[int]
    index: int
    chance_best: float
    face: Face
    faces_found: int
    frame: Frame
    behind_best: Gap
    reasons: _containers.RepeatedCompositeFieldContainer[Reason]
    summary: str
    set_aside: _containers.RepeatedScalarFieldContainer[str]
    problem: Problem
    def __init__(self, index: _Optional[int] = ..., chance_best: _Optional[float] = ..., face: _Optional[_Union[Face, _Mapping]] = ..., faces_found: _Optional[int] = ..., frame: _Optional[_Union[Frame, _Mapping]] = ..., behind_best: _Optional[_Union[Gap, _Mapping]] = ..., reasons: _Optional[_Iterable[_Union[Reason, _Mapping]]] = ..., summary: _Optional[str] = ..., set_aside: _Optional[_Iterable[str]] = ..., problem: _Optional[_Union[Problem, _Mapping]] = ...) -> None: ...

class Gap(_message.Message):
    __slots__ = ("points", "low", "high")
    POINTS_FIELD_NUMBER: _ClassVar[int]
    LOW_FIELD_NUMBER: _ClassVar[int]
    HIGH_FIELD_NUMBER: _ClassVar[int]
    points: float
    low: float
    high: float
    def __init__(self, points: _Optional[float] = ..., low: _Optional[float] = ..., high: _Optional[float] = ...) -> None: ...

class Reason(_message.Message):
    __slots__ = ("factor", "text", "points")
    FACTOR_FIELD_NUMBER: _ClassVar[int]
    TEXT_FIELD_NUMBER: _ClassVar[int]
    POINTS_FIELD_NUMBER: _ClassVar[int]
    factor: str
    text: str
    points: float
    def __init__(self, factor: _Optional[str] = ..., text: _Optional[str] = ..., points: _Optional[float] = ...) -> None: ...

class Problem(_message.Message):
    __slots__ = ("type", "title", "status", "code", "detail", "traits")
    TYPE_FIELD_NUMBER: _ClassVar[int]
    TITLE_FIELD_NUMBER: _ClassVar[int]
    STATUS_FIELD_NUMBER: _ClassVar[int]
    CODE_FIELD_NUMBER: _ClassVar[int]
    DETAIL_FIELD_NUMBER: _ClassVar[int]
    TRAITS_FIELD_NUMBER: _ClassVar[int]
    type: str
    title: str
    status: int
    code: str
    detail: str
    traits: _containers.RepeatedCompositeFieldContainer[RefusedTrait]
    def __init__(self, type: _Optional[str] = ..., title: _Optional[str] = ..., status: _Optional[int] = ..., code: _Optional[str] = ..., detail: _Optional[str] = ..., traits: _Optional[_Iterable[_Union[RefusedTrait, _Mapping]]] = ...) -> None: ...

class Error(_message.Message):
    __slots__ = ("code", "detail", "traits")
    CODE_FIELD_NUMBER: _ClassVar[int]
    DETAIL_FIELD_NUMBER: _ClassVar[int]
    TRAITS_FIELD_NUMBER: _ClassVar[int]
    code: str
    detail: str
    traits: _containers.RepeatedCompositeFieldContainer[RefusedTrait]
    def __init__(self, code: _Optional[str] = ..., detail: _Optional[str] = ..., traits: _Optional[_Iterable[_Union[RefusedTrait, _Mapping]]] = ...) -> None: ...

class RefusedTrait(_message.Message):
    __slots__ = ("trait", "code", "suggestions", "reason")
    TRAIT_FIELD_NUMBER: _ClassVar[int]
    CODE_FIELD_NUMBER: _ClassVar[int]
    SUGGESTIONS_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    trait: str
    code: str
    suggestions: _containers.RepeatedScalarFieldContainer[str]
    reason: str
    def __init__(self, trait: _Optional[str] = ..., code: _Optional[str] = ..., suggestions: _Optional[_Iterable[str]] = ..., reason: _Optional[str] = ...) -> None: ...

class ListTraitsRequest(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class ListTraitsResponse(_message.Message):
    __slots__ = ("traits", "default_traits")
    TRAITS_FIELD_NUMBER: _ClassVar[int]
    DEFAULT_TRAITS_FIELD_NUMBER: _ClassVar[int]
    traits: _containers.RepeatedCompositeFieldContainer[TraitInfo]
    default_traits: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, traits: _Optional[_Iterable[_Union[TraitInfo, _Mapping]]] = ..., default_traits: _Optional[_Iterable[str]] = ...) -> None: ...

class TraitInfo(_message.Message):
    __slots__ = ("name", "basis", "description", "demographics", "warpable", "adults_only")
    NAME_FIELD_NUMBER: _ClassVar[int]
    BASIS_FIELD_NUMBER: _ClassVar[int]
    DESCRIPTION_FIELD_NUMBER: _ClassVar[int]
    DEMOGRAPHICS_FIELD_NUMBER: _ClassVar[int]
    WARPABLE_FIELD_NUMBER: _ClassVar[int]
    ADULTS_ONLY_FIELD_NUMBER: _ClassVar[int]
    name: str
    basis: str
    description: str
    demographics: _containers.RepeatedScalarFieldContainer[str]
    warpable: bool
    adults_only: bool
    def __init__(self, name: _Optional[str] = ..., basis: _Optional[str] = ..., description: _Optional[str] = ..., demographics: _Optional[_Iterable[str]] = ..., warpable: _Optional[bool] = ..., adults_only: _Optional[bool] = ...) -> None: ...

class GetModelRequest(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class GetModelResponse(_message.Message):
    __slots__ = ("model_version", "encoder", "fusion", "licence", "percentile_population", "demographics", "restricted_topics", "limits", "warnings")
    class LimitsEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: int
        def __init__(self, key: _Optional[str] = ..., value: _Optional[int] = ...) -> None: ...
    class WarningsEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: str
        def __init__(self, key: _Optional[str] = ..., value: _Optional[str] = ...) -> None: ...
    MODEL_VERSION_FIELD_NUMBER: _ClassVar[int]
    ENCODER_FIELD_NUMBER: _ClassVar[int]
    FUSION_FIELD_NUMBER: _ClassVar[int]
    LICENCE_FIELD_NUMBER: _ClassVar[int]
    PERCENTILE_POPULATION_FIELD_NUMBER: _ClassVar[int]
    DEMOGRAPHICS_FIELD_NUMBER: _ClassVar[int]
    RESTRICTED_TOPICS_FIELD_NUMBER: _ClassVar[int]
    LIMITS_FIELD_NUMBER: _ClassVar[int]
    WARNINGS_FIELD_NUMBER: _ClassVar[int]
    model_version: str
    encoder: str
    fusion: str
    licence: str
    percentile_population: str
    demographics: _containers.RepeatedCompositeFieldContainer[DemographicField]
    restricted_topics: _containers.RepeatedScalarFieldContainer[str]
    limits: _containers.ScalarMap[str, int]
    warnings: _containers.ScalarMap[str, str]
    def __init__(self, model_version: _Optional[str] = ..., encoder: _Optional[str] = ..., fusion: _Optional[str] = ..., licence: _Optional[str] = ..., percentile_population: _Optional[str] = ..., demographics: _Optional[_Iterable[_Union[DemographicField, _Mapping]]] = ..., restricted_topics: _Optional[_Iterable[str]] = ..., limits: _Optional[_Mapping[str, int]] = ..., warnings: _Optional[_Mapping[str, str]] = ...) -> None: ...

class DemographicField(_message.Message):
    __slots__ = ("name", "values", "minimum", "maximum")
    NAME_FIELD_NUMBER: _ClassVar[int]
    VALUES_FIELD_NUMBER: _ClassVar[int]
    MINIMUM_FIELD_NUMBER: _ClassVar[int]
    MAXIMUM_FIELD_NUMBER: _ClassVar[int]
    name: str
    values: _containers.RepeatedScalarFieldContainer[str]
    minimum: float
    maximum: float
    def __init__(self, name: _Optional[str] = ..., values: _Optional[_Iterable[str]] = ..., minimum: _Optional[float] = ..., maximum: _Optional[float] = ...) -> None: ...
