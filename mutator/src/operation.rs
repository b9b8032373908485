//! The instructions and intrinsics whose operands and result all have one type, which can be any.

use rand::seq::IndexedRandom;
use wavesmith_ir_edit::Instruction;

use crate::editor::Editor;
use crate::operands::callee;
use crate::types::Type;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Form {
    Instruction,
    /// The second operand must be less than the width.
    Shift,
    Intrinsic,
    /// An intrinsic with one more operand, which says whether a corner case is poison.
    Flagged,
}

/// Operations that differ only in their names.
struct Family {
    is_float: bool,
    arity: usize,
    form: Form,
    names: &'static [&'static str],
}

const fn integer(arity: usize, form: Form, names: &'static [&'static str]) -> Family {
    Family { is_float: false, arity, form, names }
}

const fn float(arity: usize, form: Form, names: &'static [&'static str]) -> Family {
    Family { is_float: true, arity, form, names }
}

static FAMILIES: [Family; 14] = [
    integer(2, Form::Instruction, &["add", "sub", "mul"]),
    integer(2, Form::Instruction, &["and", "or", "xor"]),
    integer(2, Form::Instruction, &["udiv", "sdiv", "urem", "srem"]),
    integer(2, Form::Shift, &["shl", "lshr", "ashr"]),
    integer(2, Form::Intrinsic, &["smin", "smax", "umin", "umax"]),
    integer(2, Form::Intrinsic, &["uadd.sat", "usub.sat", "sadd.sat", "ssub.sat"]),
    integer(1, Form::Intrinsic, &["ctpop", "bitreverse"]),
    integer(1, Form::Flagged, &["abs", "ctlz", "cttz"]),
    integer(3, Form::Intrinsic, &["fshl", "fshr"]),
    float(2, Form::Instruction, &["fadd", "fsub", "fmul", "fdiv"]),
    float(1, Form::Instruction, &["fneg"]),
    float(1, Form::Intrinsic, &["fabs", "floor", "ceil", "trunc", "rint", "canonicalize"]),
    float(2, Form::Intrinsic, &["minnum", "maxnum", "copysign"]),
    float(3, Form::Intrinsic, &["fma"]),
];

#[derive(Clone, Copy)]
pub(crate) struct Operation {
    family: &'static Family,
    name: &'static str,
}

impl Operation {
    pub fn of(instruction: &Instruction) -> Option<Self> {
        let intrinsic =
            callee(instruction).and_then(|it| it.strip_prefix("llvm.")?.rsplit_once('.'));
        let name = intrinsic.map_or(instruction.opcode(), |(name, _)| name);
        FAMILIES.iter().find_map(|family| {
            let is_call = matches!(family.form, Form::Intrinsic | Form::Flagged);
            let name =
                family.names.iter().find(|it| **it == name && is_call == intrinsic.is_some());
            name.map(|name| Self { family, name })
        })
    }

    /// A random operation on `ty`.
    pub fn draw(editor: &mut Editor, ty: Type) -> Self {
        let suits = |it: &&Family| {
            it.is_float == ty.is_float && (ty.bits > 1 || it.form == Form::Instruction)
        };
        let families = Vec::from_iter(FAMILIES.iter().filter(suits));
        let family = *families.choose(&mut editor.rng).expect("every type has an operation");
        Self { family, name: editor.one_of(family.names) }
    }

    /// A random operation of its family.
    pub fn relative(self, editor: &mut Editor) -> Self {
        Self { name: editor.one_of(self.family.names), ..self }
    }

    pub fn arity(self) -> usize {
        self.family.arity
    }

    /// Inserts it, and gives its result. It takes the `operands` that it needs, and draws any others.
    pub fn emit(self, editor: &mut Editor, ty: Type, mut operands: Vec<String>) -> String {
        let (name, form) = (self.name, self.family.form);
        if form == Form::Shift {
            let amount = match operands.drain(1..).next().filter(|it| it.starts_with('%')) {
                Some(amount) => editor.bounded(ty, amount, Some(ty.bits)),
                None => ty.constant(Some(ty.bits), &mut editor.rng),
            };
            operands.push(amount);
        }
        operands.resize_with(self.arity(), || editor.any_value(ty));
        if matches!(form, Form::Instruction | Form::Shift) {
            return editor.emit(format!("{name} {ty} {}", operands.join(", ")));
        }
        let mut arguments = Vec::from_iter(operands.iter().map(|it| (ty, it.as_str())));
        arguments
            .extend((form == Form::Flagged).then_some((Type { bits: 1, ..Type::I32 }, "false")));
        editor.call(&format!("{name}.{}", ty.suffix()), ty, &arguments)
    }
}
