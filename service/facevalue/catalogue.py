"""What a loaded bundle offers, as `/traits` and `/model` tell it."""

from facevalue import limits
from facevalue.impressions.heads import Heads
from facevalue.impressions.traits import Traits
from facevalue.retoucher import Retoucher
from facevalue.schema import ModelInfo, TraitInfo, TraitList
from facevalue_exporter.manifest import Manifest


def list_traits(heads: Heads, traits: Traits, retoucher: Retoucher) -> TraitList:
    descriptions = {output.name: output.description for output in heads.card.outputs}
    listed = [
        TraitInfo(
            name,
            scale.basis,
            descriptions.get(name, ""),
            scale.viewer_fields,
            retoucher.can_shift(scale),
        )
        for name, scale in zip(traits.names, traits.scales(traits.names), strict=True)
    ]
    return TraitList(listed, traits.defaults)


def describe_model(manifest: Manifest, heads: Heads, traits: Traits) -> ModelInfo:
    return ModelInfo(
        model_version=manifest.model_version,
        encoder=manifest.encoder,
        fusion=heads.card.fusion,
        licence=heads.card.licence,
        percentile_population=heads.card.percentile_population,
        demographics=[field.describe() for field in heads.card.viewer_fields],
        restricted_topics=traits.restricted_topics,
        limits={
            "image_bytes": limits.MAX_IMAGE_BYTES,
            "image_pixels": limits.MAX_IMAGE_PIXELS,
            "image_side": limits.MAX_IMAGE_SIDE,
            "faces": limits.MAX_FACES,
            "traits": limits.MAX_TRAITS,
            "text_length": limits.MAX_TEXT_LENGTH,
        },
    )
