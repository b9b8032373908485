//! The rules for images and for the statements that access them.

use super::function::all_are;
use super::{Invalid, MAX_ELEMENTS, Validity, require};
use crate::syntax::{
    AtomicOp, ChannelMask, Expr, Image, ImageKind, ImageLoad, Kernel, Lod, Lookup, Sampling,
    Scalar, TexelRef,
};

const MAX_AXIS: u32 = 1 << 10;
/// Beyond this size, a half cannot hold a sample's place within its texel.
const MAX_SAMPLED_AXIS: u32 = 1 << 8;

pub(super) fn validate(image: &Image) -> Validity {
    let axes_fit = (1..=3).contains(&image.extent.len())
        && image.extent.iter().all(|size| (1..=MAX_AXIS).contains(size));
    require(axes_fit, "an image has 1 to 3 axes of 1 to 1024 texels")?;
    require([1, 2, 4].contains(&image.channels), "a texel has 1, 2 or 4 channels")?;
    require(!image.layered || image.extent.len() > 1, "an array of images has one axis")?;
    let is_kind = match image.kind {
        ImageKind::Plain => true,
        ImageKind::Cube => image.layered && image.extent[1..] == [image.extent[0], 6],
        ImageKind::Mipmapped(levels) => (2..=image.extent[0].ilog2() + 1).contains(&levels.into()),
        ImageKind::Multisampled(samples) => {
            image.spatial_axes() == 2 && [2, 4, 8].contains(&samples)
        }
    };
    require(is_kind, "an image's axes do not suit its faces, levels or samples")?;
    let is_small =
        image.texels_before(1) <= MAX_ELEMENTS && image.channel_count() <= MAX_ELEMENTS as usize;
    require(is_small, "an image is too large")?;
    let is_format = |&(element, stored): &(Scalar, &[Scalar])| {
        element == image.element && image.stored.is_none_or(|it| stored.contains(&it))
    };
    let fits_texel = image.element.least_bits() < 64 || image.channels == 1;
    require(Image::FORMATS.iter().any(is_format) && fits_texel, "an image has no such format")
}

impl Kernel {
    pub(super) fn validate_load(&self, load: &ImageLoad) -> Validity {
        let &ImageLoad { ref texel, channels, ref results, lookup, status } = load;
        let image = match lookup {
            Lookup::Size => {
                let image = self.image(texel)?;
                let is_agreed = channels.0 & !image.size_channels().0 == 0;
                require(
                    is_agreed && texel.coordinates.is_empty() && status.is_none(),
                    "an image has no such size",
                )?;
                image
            }
            _ => self.image_for_transfer(texel, channels, lookup)?,
        };
        let element = lookup.result_type(image).into();
        require(results.iter().all(|it| it.ty == element), "a channel has the wrong type")?;
        require(status.is_none_or(|it| it.ty == Scalar::U32.into()), "a status is not unsigned")?;
        let is_spelled = self.language.is_bare() || lookup.is_portable() && status.is_none();
        require(is_spelled, "it uses what its language lacks")?;
        lookup.sampling().map_or(Ok(()), |it| validate_sampling(load, it, image))?;
        validate_mask(channels, lookup, results.len())
    }

    pub(super) fn validate_store(
        &self,
        texel: &TexelRef,
        channels: ChannelMask,
        values: &[Expr],
    ) -> Validity {
        all_are(values, self.image_for_transfer(texel, channels, Lookup::Texel)?.element)?;
        validate_mask(channels, Lookup::Texel, values.len())
    }

    pub(super) fn image_for_atomic(
        &self,
        texel: &TexelRef,
        op: AtomicOp,
    ) -> Result<&Image, Invalid> {
        let image = self.image_with(texel)?;
        let is_at_base = texel.level.is_none() || !matches!(image.kind, ImageKind::Mipmapped(_));
        require(is_at_base && image.atomics().any(|it| it == op), "an image lacks that atomic")
            .map(|()| image)
    }

    /// The image of a load or a store.
    fn image_for_transfer(
        &self,
        texel: &TexelRef,
        channels: ChannelMask,
        lookup: Lookup,
    ) -> Result<&Image, Invalid> {
        let image = self.image_with(texel)?;
        require(image.element.least_bits() <= 32, "a 64-bit image has only atomics")?;
        // A library moves whole texels, and has one kind of handle for sampling and another for the rest.
        let is_spelled = self.language.is_bare()
            || channels.0 >> image.channels == 0
                && texel.images().all(|it| self.samples(it) == lookup.sampling().is_some());
        require(is_spelled, "it uses what its language lacks").map(|()| image)
    }

    /// The image of a texel that is named in full.
    fn image_with(&self, texel: &TexelRef) -> Result<&Image, Invalid> {
        let image = self.image(texel)?;
        require(texel.coordinates.len() == image.extent.len(), "coordinates and axes differ")?;
        let has_sample = texel.level.is_some() || !matches!(image.kind, ImageKind::Multisampled(_));
        require(has_sample, "a multisampled texel has no sample").map(|()| image)
    }

    fn image(&self, texel: &TexelRef) -> Result<&Image, Invalid> {
        let image = self.images.get(usize::from(texel.image.0));
        let image = image.ok_or(Invalid("an image is not declared"))?;
        if let Some(other) = &texel.alternative {
            let is_alike = self.images.get(usize::from(other.image.0)) == Some(image);
            require(is_alike, "the images of a choice differ")?;
            all_are([&other.condition], Scalar::Bool)?;
        }
        require(texel.level.is_none() || image.levels() > 1, "an image has no levels or samples")?;
        all_are(texel.coordinates.iter().chain(texel.level.as_deref()), Scalar::U32).map(|()| image)
    }
}

fn validate_mask(mask: ChannelMask, lookup: Lookup, values: usize) -> Validity {
    let fits = (1..16).contains(&mask.0) && lookup.results(mask) == values;
    require(fits, "a channel mask does not fit its values")
}

fn validate_sampling(
    load: &ImageLoad,
    Sampling { lod, offsets, .. }: Sampling,
    image: &Image,
) -> Validity {
    let has_level = match image.kind {
        ImageKind::Plain => true,
        ImageKind::Mipmapped(_) => lod.is_exact(),
        ImageKind::Cube | ImageKind::Multisampled(_) => false,
    };
    let is_exact = has_level
        && (lod == Lod::Explicit) == load.texel.level.is_some()
        && image.extent.iter().all(|&it| it.is_power_of_two() && it <= MAX_SAMPLED_AXIS)
        && offsets.into_iter().flatten().all(|it| (-8..8).contains(&it));
    require(is_exact, "a sample has no exact result")?;
    let can_gather =
        image.spatial_axes() == 2 && load.channels.0.is_power_of_two() && !lod.has_derivatives();
    require(can_gather || !matches!(load.lookup, Lookup::Gather(_)), "there is no such gather")
}
