//! Spells image operations with DPC++'s bindless images.

use super::{Sycl, library_type};
use crate::print::{Access, Dialect, Printer};
use crate::syntax::{Expr, Image, Scalar, Target, TexelRef, Variable};

pub(super) fn load(printer: &mut Printer, Access { texel, mask }: Access, results: &[Variable]) {
    let image = &printer.kernel[texel.image];
    let fetch = format!(
        "bindless::fetch_image{}<{}>({})",
        suffix(image),
        texel_type(image),
        place(printer, texel)
    );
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
    let axes = texel.coordinates.len() - usize::from(printer.kernel[texel.image].layered);
    let (within, layer) = texel.coordinates.split_at(axes);
    let signed = Vec::from_iter(within.iter().map(|it| it.clone().cast(Scalar::I32)));
    let coordinates = match &printer.list(&signed)[..] {
        [only] => only.clone(),
        several => format!("sycl::int{axes}{{{}}}", several.join(", ")),
    };
    [vec![printer.image_handle(texel), coordinates], printer.list(layer)].concat().join(", ")
}
