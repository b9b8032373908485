//! What a kernel's code and its runs so far tell about the inputs that it needs.

use std::collections::{BTreeMap, BTreeSet};

use regex::regex;
use wavesmith_device::Site;
use wavesmith_ir::{Kernel, ParameterKind};
use wavesmith_oracle::source::{Output, Probe};

use super::super::launch_file::{Extent, ImageEntry, TexelFormat};
use super::values::Element;

/// Along x, y and z.
const IMAGE_SIZE: [u32; 3] = [64, 16, 4];
/// The bytes of a record with four channels.
const RECORD: u16 = 16;

pub(super) struct Facts {
    /// What the kernel reads each buffer as.
    pub elements: BTreeMap<Output, Element>,
    /// The parameters through which it reads pointers.
    pub tables: BTreeSet<usize>,
    /// The parameter through which it reads the descriptors of images.
    pub images: Option<usize>,
    /// The integers that it compares with, and then their neighbours.
    pub compared: Vec<i64>,
    /// An empty image that suits its intrinsics, if it uses images.
    pub image: Option<ImageEntry>,
    /// The stride that suits its intrinsics, if it uses buffer resources.
    pub stride: Option<u16>,
    pub samples: bool,
    pub format: TexelFormat,
}

impl Facts {
    pub fn of(kernel: &Kernel) -> Self {
        let functions = kernel.functions();
        let names =
            Vec::from_iter(functions.iter().filter_map(|it| it.name.strip_prefix("llvm.amdgcn.")));
        let any = |part: &str| names.iter().any(|it| it.contains(part));
        // Only a float can be converted to a half.
        let has_halves = names
            .iter()
            .any(|it| regex!(r"(format|tbuffer\.\w+|\dd(array)?)\.(v\d)?f16").is_match(it));
        let format =
            if has_halves || any("image.sample") { TexelFormat::Float } else { TexelFormat::Uint };
        Self {
            elements: BTreeMap::new(),
            tables: BTreeSet::new(),
            images: None,
            compared: compared(kernel),
            image: image_for(&names, format),
            stride: any("buffer.").then_some(if any("struct.") { RECORD } else { 0 }),
            samples: any("image.sample") || any("image.gather"),
            format,
        }
    }

    /// Notes how a run read its buffers, and says whether any of that is new.
    pub fn learn(&mut self, kernel: &Kernel, probe: &Probe) -> bool {
        let known = self.elements.len() + self.tables.len();
        for (&output, &site) in &probe.readers {
            let Some((_, text)) = kernel.text(site).split_once(" = ") else { continue };
            let is_pointer =
                regex!(r"^load (atomic |volatile )*(<\d+ x )?ptr( addrspace\([14]\))?[,>]")
                    .is_match(text);
            let may_be_table = kernel.parameters()[output.argument].kind == ParameterKind::Pointer;
            if self.elements.contains_key(&output)
                || is_pointer && may_be_table && self.tables.insert(output.argument)
            {
                continue;
            }
            let is_private = regex!(r"^load (volatile )?ptr addrspace\(5\),").is_match(text);
            let element = if is_private { Some(Element::Private) } else { Element::first_in(text) };
            self.elements.extend(element.map(|it| (output, it)));
        }
        self.elements.len() + self.tables.len() > known
    }
}

fn compared(kernel: &Kernel) -> Vec<i64> {
    let sites = (0..kernel.site_count() as u32).map(Site);
    let tests = sites.filter(|&it| ["icmp", "switch", "cmpxchg"].contains(&kernel.operation(it)));
    let literals =
        tests.flat_map(|it| regex!(r"(?:i\d+|,) (-?\d+)\b").captures_iter(kernel.text(it)));
    let literals =
        BTreeSet::from_iter(literals.filter_map(|it| it[1].parse::<i64>().ok()).chain([1]));
    let near = BTreeSet::from_iter(
        literals.iter().flat_map(|it| [it.wrapping_sub(1), it.wrapping_add(1)]),
    );
    literals.iter().chain(near.difference(&literals)).copied().collect()
}

fn image_for(intrinsics: &[&str], format: TexelFormat) -> Option<ImageEntry> {
    let names = intrinsics.iter().filter_map(|it| it.strip_prefix("image."));
    let shape = |name: &str| {
        let shapes = [(".2darray", 3), (".cube.", 3), (".2d", 2), (".1darray.", 2), (".3d.", 3)];
        let found = shapes.into_iter().find(|(part, _)| name.contains(part));
        found.map_or((1, false), |(part, axes)| (axes, part.contains("array") || part == ".cube."))
    };
    let (axes, array) = names.clone().map(shape).max()?;
    Some(ImageEntry {
        size: Extent::Axes(IMAGE_SIZE[..axes].into()),
        // An atomic needs a texel of its own size.
        channels: Some(match names.clone().find(|it| it.starts_with("atomic")) {
            Some(name) => 1 + usize::from(name.contains(".i64")),
            None => 4,
        }),
        format,
        array,
        values: Vec::new(),
        repeat: true,
        expect: [].into(),
    })
}
