"""What a loaded bundle offers, as `/traits` and `/model` tell it."""

from facevalue import limits
from facevalue.bundle.manifest import Manifest
from facevalue.impressions.fusion_info import FusionInfo
from facevalue.pipeline.warper import Warper
from facevalue.quality.inspection import Inspector
from facevalue.quality.wording import WARNING_WORDS
from facevalue.schema import ModelInfo, TraitInfo, TraitList
from facevalue.traits.reader import Traits


def list_traits(fusion_info: FusionInfo, traits: Traits, warper: Warper) -> TraitList:
    descriptions = {output.name: output.description for output in fusion_info.card.outputs}
    listed = [
        TraitInfo(
            name,
            scale.basis,
            descriptions.get(name, ""),
            scale.viewer_fields,
            warper.can_shift(scale),
            scale.adults_only,
        )
        for name, scale in zip(traits.names, traits.scales(traits.names), strict=True)
    ]
    return TraitList(listed, traits.defaults)


def describe_model(
    manifest: Manifest, fusion_info: FusionInfo, traits: Traits, inspector: Inspector
) -> ModelInfo:
    return ModelInfo(
        model_version=manifest.model_version,
        encoder=manifest.encoder,
        fusion=fusion_info.card.fusion,
        licence=fusion_info.card.licence,
        percentile_population=fusion_info.card.percentile_population,
        demographics=[field.describe() for field in fusion_info.card.viewer_fields],
        restricted_topics=traits.restricted_topics,
        limits={
            "image_bytes": limits.MAX_IMAGE_BYTES,
            "image_pixels": limits.MAX_IMAGE_PIXELS,
            "image_side": limits.MAX_IMAGE_SIDE,
            "images": limits.MAX_IMAGES,
            "total_image_bytes": limits.MAX_IMAGE_BYTES,
            "faces": limits.MAX_FACES,
            "traits": limits.MAX_TRAITS,
            "held_traits": limits.MAX_HELD_TRAITS,
            "text_length": limits.MAX_TEXT_LENGTH,
        },
        warnings={each: WARNING_WORDS[each] for each in inspector.possible_warnings},
    )
