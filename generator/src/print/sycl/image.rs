//! Spells image operations with DPC++'s bindless images.

use super::{Sycl, library_type};
use crate::print::{Access, Dialect, Printer};
use crate::syntax::{Expr, Image, ImageLoad, Scalar, Target, TexelRef};

pub(super) fn load(printer: &mut Printer, load: &ImageLoad) {
    let ImageLoad { texel, channels: mask, results, lookup, .. } = load;
    let image = &printer.kernel[texel.image];
    let (verb, arguments) = match lookup.sampling() {
        Some(_) => ("sample", arguments(printer, texel, "float", &printer.sample_position(texel))),
        None => ("fetch", place(printer, texel)),
    };
    let fetch =
        format!("bindless::{verb}_image{}<{}>({arguments})", suffix(image), texel_type(image));
    if image.channels == 1 {
        return printer
            .emit(Some(&Target::Variable(results[0])), &Sycl.to_native(image.element, fetch));
    }
    let loaded = printer.temporary("texel");
    printer.line(format!("auto {loaded} = {fetch};"));
    for (channel, result) in mask.channels().zip(results) {
        let value = Sycl.to_native(image.element, format!("{loaded}[{channel}]"));
        printer.emit(Some(&Target::Variable(*result)), &value);
    }
}

pub(super) fn store(printer: &mut Printer, access: Access, values: &[Expr]) {
    let (texel, image) = (access.texel, &printer.kernel[access.texel.image]);
    let channels = printer
        .whole_texel(access, values)
        .into_iter()
        .map(|it| Sycl.to_library(image.element, it));
    let data = match &Vec::from_iter(channels)[..] {
        [only] => only.clone(),
        several => format!("{}{{{}}}", texel_type(image), several.join(", ")),
    };
    printer.emit(
        None,
        &format!("bindless::write_image{}({}, {data})", suffix(image), place(printer, texel)),
    );
}

fn suffix(image: &Image) -> &'static str {
    if image.layered { "_array" } else { "" }
}

fn texel_type(image: &Image) -> String {
    match (library_type(image.element), image.channels) {
        (element, 1) => element.into(),
        (element, channels) => format!("sycl::vec<{element}, {channels}>"),
    }
}

/// The arguments that name a texel.
fn place(printer: &Printer, texel: &TexelRef) -> String {
    let within = &texel.coordinates[..printer.kernel[texel.image].spatial_axes()];
    let signed = Vec::from_iter(within.iter().map(|it| it.clone().cast(Scalar::I32)));
    arguments(printer, texel, "int", &printer.list(&signed))
}

/// The handle of `texel`, a `position` whose elements are of the type `element`, and its layer.
fn arguments(printer: &Printer, texel: &TexelRef, element: &str, position: &[String]) -> String {
    let layer = printer.list(&texel.coordinates[position.len()..]);
    let position = match position {
        [only] => only.clone(),
        several => format!("sycl::{element}{}{{{}}}", several.len(), several.join(", ")),
    };
    [vec![printer.image_handle(texel), position], layer].concat().join(", ")
}
