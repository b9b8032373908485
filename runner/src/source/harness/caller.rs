//! Writes the kernel that calls a function: it gives each lane its own arguments, and stores what
//! comes back.
//!
//! A plain function is really called, so that its calling convention is tested too. A shader or a
//! kernel is an entry point, which nothing may call, so it is inlined.

use regex::regex;
use wavesmith_ir::{Header, Module, Typed};
use wavesmith_ir_text::{Cursor, Entity, Kind, Token};

use super::effects::may_write;
use super::instructions::{
    BARRIER, LANE, LANE_INTRINSIC, copy, in_first_lane, in_whole_bytes, store_result,
};
use super::{
    Freedom, calls_intrinsic, convention, declared, definition, is_of_abi, is_shader, spelled,
};

/// The bytes of a buffer before those of the first lane, for a function that counts backwards.
const MARGIN: u64 = 4096;
/// The least distance between the pointers that two lanes get.
const STRIDE: u64 = 256;
const LDS_STRIDE: u64 = 32;
/// The bytes behind a pointer into LDS or private memory that are initialised and compared.
const SHARED_BYTES: u64 = 4096;
const PRIVATE_BYTES: u64 = 128;

/// The kernel that calls one function.
pub(super) struct Caller<'m> {
    function: &'m Entity,
    header: Header<'m>,
    is_kernel: bool,
    /// Whether a vector of four or eight words may be a descriptor.
    uses_descriptors: bool,
    keeps_values: bool,
    /// Its first parameters, which match the function's.
    parameters: Vec<String>,
    further_parameters: Vec<String>,
    arguments: Vec<String>,
    /// The instructions before and after the call.
    before: Vec<String>,
    after: Vec<String>,
    /// The copies into and out of LDS and variables, which one lane makes for all.
    fills: Vec<String>,
    reads: Vec<String>,
}

impl<'m> Caller<'m> {
    /// There is none for a kernel that can be launched as it is.
    pub fn of(module: &'m Module, function: &'m Entity, freedom: Freedom) -> Option<Self> {
        let reached = module.reached_from(&function.symbol);
        let mut caller = Self {
            function,
            header: Header::read(module, function),
            is_kernel: module.is_kernel(function),
            uses_descriptors: ["buffer.", ".image."].iter().any(|it| calls_intrinsic(&reached, it)),
            keeps_values: false,
            parameters: Vec::new(),
            further_parameters: Vec::new(),
            arguments: Vec::new(),
            before: Vec::new(),
            after: Vec::new(),
            fills: Vec::new(),
            reads: Vec::new(),
        };
        // Code with a barrier fills its own LDS.
        let shares_lds = freedom > Freedom::Callers && !calls_intrinsic(&reached, ".s.barrier");
        let parameters = caller.header.parameters.clone();
        for (index, parameter) in parameters.iter().enumerate().filter(|it| it.1.ty != "...") {
            let argument = caller.argument(module, parameter, index);
            let attributes = parameter.attributes.spelled(|it| caller.is_passed(it));
            caller.arguments.push(format!("{}{attributes} {argument}", parameter.ty));
            if parameter.ty == "ptr addrspace(3)" && (shares_lds || !caller.is_kernel) {
                caller.share((3, &own_name(parameter, index, ""), "4"), SHARED_BYTES);
            }
        }
        let variables = module.reachable([function].into_iter());
        for variable in variables.into_iter().filter(|it| it.kind == Kind::Variable) {
            caller.share_variable(module, variable, [shares_lds, freedom == Freedom::LitTest]);
        }
        let has_no_result = caller.header.result.ty == "void" && caller.after.is_empty();
        if !caller.is_inlined() && has_no_result && !may_write(module, &reached) {
            caller.keep_across_call();
        }
        let has_copies = !caller.fills.is_empty() || !caller.after.is_empty();
        (!caller.is_kernel || has_copies && freedom > Freedom::Callers).then_some(caller)
    }

    pub fn symbol(&self) -> String {
        format!("{}.caller", self.function.symbol)
    }

    pub fn assumptions(&self) -> Vec<String> {
        let call = match convention(&self.header) {
            _ if self.is_kernel => (!self.after.is_empty()).then(|| "It is inlined into a kernel, which gives it private memory.".into()),
            Some(name) if is_shader(&self.header) => Some(format!(
                "It is inlined into a kernel, because the emulator cannot enter {name} code."
            )),
            _ if self.keeps_values => Some(
                "It has no result, so a kernel that calls it checks that its own registers survive.".into()),
            _ => Some("A kernel calls it, with other arguments in each lane.".into()),
        };
        let lds = (!self.fills.is_empty()).then(|| {
            "Its LDS and variables are filled from buffers, and copied back at the end.".into()
        });
        call.into_iter().chain(lds).collect()
    }

    fn is_inlined(&self) -> bool {
        self.is_kernel || is_shader(&self.header)
    }

    /// Whether the call has this attribute of a parameter or of the result.
    fn is_passed(&self, attribute: &str) -> bool {
        !self.is_inlined() && is_of_abi(attribute)
    }

    /// Adds the kernel's parameter for one of the function's, and gives the value to pass.
    fn argument(&mut self, module: &Module, parameter: &Typed, index: usize) -> String {
        let Typed { ty, attributes, .. } = parameter;
        let (name, value) = (own_name(parameter, index, ""), format!("%.arg{index}"));
        if self.is_kernel && *ty != "ptr addrspace(5)" {
            // The kernel itself reads and writes the LDS behind a pointer.
            let is_kept = |_: &str| *ty != "ptr addrspace(3)";
            self.parameters.push(format!("{ty}{} {name}", attributes.spelled(is_kept)));
            return name;
        }
        let lane = if attributes.has("inreg") { "0" } else { LANE };
        let pointee = ["byval", "byref", "sret"].iter().find_map(|it| attributes.value(it));
        let promised = attributes.value("dereferenceable").and_then(|it| it.parse().ok());
        let size = pointee.and_then(|it| module.size_of(it)).max(promised).unwrap_or(0);
        let is_descriptor = matches!(*ty, "ptr addrspace(7)" | "ptr addrspace(8)")
            || self.uses_descriptors && matches!(*ty, "<4 x i32>" | "<8 x i32>");
        let mut own_type = *ty;
        match *ty {
            "ptr" | "ptr addrspace(1)" | "ptr addrspace(4)" => {
                let stride = size.max(1).next_multiple_of(STRIDE);
                self.before.extend([
                    format!("{value}.first = getelementptr i8, {ty} {name}, i32 {MARGIN}"),
                    format!(
                        "{value} = getelementptr [{stride} x i8], {ty} {value}.first, i32 {lane}"
                    ),
                ]);
            }
            "ptr addrspace(3)" => self.before.push(format!(
                "{value} = getelementptr [{LDS_STRIDE} x i8], {ty} {name}, i32 {lane}"
            )),
            "ptr addrspace(5)" => {
                let size = if pointee.is_some() { size.max(1) } else { size.max(PRIVATE_BYTES) };
                self.lend_private(&value, &name, size, attributes.value("align").unwrap_or("16"));
                own_type = "ptr addrspace(1)";
            }
            _ if attributes.has("inreg") => {
                self.parameters.push(format!("{ty} {name}"));
                return name;
            }
            // A descriptor that differs between lanes makes the back end build a waterfall loop.
            _ if is_descriptor => {
                let other = own_name(parameter, index, "_odd");
                self.further_parameters.push(format!("{ty} {other}"));
                self.before.extend([
                    format!("{value}.odd = trunc i32 {LANE} to i1"),
                    format!("{value} = select i1 {value}.odd, {ty} {other}, {ty} {name}"),
                ]);
            }
            _ => {
                self.load(&value, ty, &name);
                own_type = "ptr addrspace(1)";
            }
        }
        // What the function promises not to do is checked for the buffer as a whole.
        let is_promise =
            |it: &str| ["readnone", "readonly", "writeonly"].contains(&it) && pointee.is_none();
        let promises = attributes
            .spelled(|it| regex!(r"^ptr( addrspace\(1\))?$").is_match(ty) && is_promise(it));
        self.parameters.push(format!("{own_type}{promises} {name}"));
        value
    }

    fn load(&mut self, value: &str, ty: &str, buffer: &str) {
        let wide = in_whole_bytes(ty);
        let (stored, loaded) = wide.as_deref().map_or((ty, ""), |it| (it, ".wide"));
        self.before.extend([
            format!("{value}.at = getelementptr {stored}, ptr addrspace(1) {buffer}, i32 {LANE}"),
            format!("{value}{loaded} = load {stored}, ptr addrspace(1) {value}.at"),
        ]);
        self.before.extend(wide.map(|it| format!("{value} = trunc {it} {value}.wide to {ty}")));
    }

    /// Makes `value` point to private memory that stands for the lane's part of `buffer`.
    fn lend_private(&mut self, value: &str, buffer: &str, size: u64, align: &str) {
        let stride = size.next_multiple_of(4);
        let (private, global) = ((5, value, align), (1, &*format!("{value}.at"), "4"));
        self.before.extend([
            format!("{value} = alloca [{size} x i8], align {align}, addrspace(5)"),
            format!(
                "{value}.at = getelementptr [{stride} x i8], ptr addrspace(1) {buffer}, i32 {LANE}"
            ),
            copy(private, global, size),
        ]);
        self.after.push(copy(global, private, size));
    }

    /// All that a function with no result or effect must do is return, and leave its caller's registers
    /// as they were. So the kernel holds values in them.
    fn keep_across_call(&mut self) {
        const TYPE: &str = "<16 x i32>";
        self.further_parameters.extend(
            ["ptr addrspace(1) %kept.in", "ptr addrspace(1) %restored.out"].map(String::from),
        );
        let at =
            |name| format!("%.{name} = getelementptr {TYPE}, ptr addrspace(1) %{name}, i32 {LANE}");
        self.before.extend([
            at("kept.in"),
            format!("%.kept = load volatile {TYPE}, ptr addrspace(1) %.kept.in"),
        ]);
        self.after.extend([
            at("restored.out"),
            format!("store {TYPE} %.kept, ptr addrspace(1) %.restored.out"),
        ]);
        self.keeps_values = true;
    }

    /// Copies the memory at `place` to a further buffer at the end, and from there at the start.
    fn share(&mut self, place: (u8, &str, &str), size: u64) {
        let buffer =
            format!("%{}{}", if place.0 == 3 { "lds" } else { "variable" }, self.reads.len());
        self.further_parameters.push(format!("ptr addrspace(1) {buffer}"));
        self.fills.push(copy(place, (1, &buffer, "4"), size));
        self.reads.push(copy((1, &buffer, "4"), place, size));
    }

    fn share_variable(
        &mut self,
        module: &Module,
        variable: &Entity,
        [in_lds, in_global]: [bool; 2],
    ) {
        let text = module.source(&variable.header);
        let Some(found) =
            regex!(r"^[\w ]*addrspace\(([13])\) (?:externally_initialized )?global (.*)")
                .captures(text)
        else {
            return;
        };
        let (space, is_wanted) = if &found[1] == "3" { (3, in_lds) } else { (1, in_global) };
        let mut rest = Cursor::new(&found[2]);
        let Some(size) = module.size_of(rest.skip_type()).filter(|_| is_wanted) else { return };
        let align =
            regex!(r", align (\d+)").captures(text).map_or("1", |it| it.extract::<1>().1[0]);
        // An array of no size is as long as the launch makes it.
        let size = if size == 0 && space == 3 { SHARED_BYTES } else { size.min(SHARED_BYTES) };
        // Any other initialiser is part of the test.
        let is_input = space == 3
            || matches!(rest.peek(), Token::Word("undef" | "poison" | "zeroinitializer"));
        if is_input {
            self.share((space, &spelled('@', &variable.name), align), size);
        }
    }

    fn call(&self) -> String {
        let Header { result, parameters, .. } = &self.header;
        let (convention, inlining) = match self.is_inlined() {
            true => (None, ""),
            false => (convention(&self.header), " noinline"),
        };
        let types = Vec::from_iter(parameters.iter().map(|it| it.ty));
        format!(
            "{}call{}{} {}{} {}({}){inlining}{}",
            if result.ty == "void" { "" } else { "%.result = " },
            convention.map(|it| format!(" {it}")).unwrap_or_default(),
            result.attributes.spelled(|it| self.is_passed(it)),
            result.ty,
            if types.ends_with(&["..."]) {
                format!(" ({})", types.join(", "))
            } else {
                String::new()
            },
            spelled('@', &self.function.name),
            self.arguments.join(", "),
            self.header.attributes.spelled(|it| it == "strictfp"),
        )
    }

    /// The kernel's text.
    pub fn print(self) -> String {
        let ty = self.header.result.ty;
        let result = (ty != "void").then(|| "ptr addrspace(1) %result.buffer".to_owned());
        let mut body = vec![format!("{LANE} = call i32 @{LANE_INTRINSIC}()")];
        body.extend(self.before.iter().cloned());
        body.extend(in_first_lane("fill", &self.fills));
        body.extend(BARRIER.iter().filter(|_| !self.fills.is_empty()).map(|&it| it.into()));
        body.push(self.call());
        body.extend(result.iter().flat_map(|_| store_result(ty)).chain(self.after.iter().cloned()));
        body.extend(BARRIER.iter().filter(|_| !self.reads.is_empty()).map(|&it| it.into()));
        body.extend(in_first_lane("read", &self.reads));
        body.push("ret void".into());
        let parameters = [self.parameters, Vec::from_iter(result), self.further_parameters];
        let block = regex!(r" !reqd_work_group_size !\d+").find(self.header.tail);
        let header = format!(
            "define amdgpu_kernel void {}({}){}{}",
            spelled('@', &format!("{}.caller", self.function.name)),
            parameters.concat().join(", "),
            shared_attributes(&self.header),
            block.map_or("", |it| it.as_str()),
        );
        format!("\n{}", definition(&header, body))
    }
}

/// The kernel's name for a parameter of the function.
fn own_name(parameter: &Typed, index: usize, suffix: &str) -> String {
    match parameter.name.filter(|it| it.parse::<u32>().is_err()) {
        Some(name) => spelled('%', &format!("{name}{suffix}")),
        None => format!("%arg{index}{suffix}.value"),
    }
}

/// The attributes that a function and its caller must agree on, such as the floating-point mode.
fn shared_attributes(header: &Header) -> String {
    let is_shared = |it: &str| match it {
        "strictfp" | "denormal_fpenv" => true,
        _ => it.contains('-') && !it.starts_with("amdgpu-no-"),
    };
    let is_shader_mode = is_shader(header)
        && convention(header) != Some("amdgpu_gfx")
        && !header.attributes.has("amdgpu-ieee");
    let mode = if is_shader_mode { r#" "amdgpu-ieee"="false""# } else { "" };
    format!(" convergent{}{mode}", header.attributes.spelled(is_shared))
}

/// The header with which an entry point becomes part of whatever calls it.
pub(super) fn inlinable_header(module: &Module, function: &Entity) -> String {
    let header = Header::read(module, function);
    let is_kept = |it: &str| ["noalias", "nofpclass", "range", "byval"].contains(&it);
    let parameters = Vec::from_iter(header.parameters.iter().map(|it| declared(it, is_kept)));
    format!(
        "define internal {} {}({}) alwaysinline{}{}",
        header.result.ty,
        spelled('@', &function.name),
        parameters.join(", "),
        shared_attributes(&header),
        regex!(r" ?!dbg !\d+").find(header.tail).map_or("", |it| it.as_str()),
    )
}
