//! Inline assembly that does nothing, as tests use it to define, keep or hide a value, or that is one
//! simple ALU instruction. With two, the first could overwrite an input that the second reads.

use wavesmith_ir_text::{Token, unescape};

use super::{Lowering, Operand};
use crate::arith::{FastMath, FloatOp, Format, IntOp, Pure, Width};
use crate::error::{Parsed, unsupported};
use crate::program::{CrossLane, Op, Slot};
use crate::text::Attributes;
use crate::types::Type;

/// These change only timing.
const DELAYS: [&str; 5] = ["s_nop", "v_nop", "s_waitcnt", "s_sleep", "s_setprio"];

#[derive(Clone, Copy)]
enum Meaning {
    Move,
    Integer(IntOp),
    Float(FloatOp),
}

/// An instruction whose result and sources have one width.
struct Opcode {
    meaning: Meaning,
    sources: usize,
    width: Width,
    writes_scc: bool,
}

impl Opcode {
    fn named(mnemonic: &str) -> Option<Self> {
        use Meaning::{Float, Integer, Move};
        let (unit, name) = mnemonic.split_once('_')?;
        let (meaning, sources) = match (unit, name) {
            ("s" | "v", "mov_b32") | ("s", "mov_b64") => (Move, 1),
            ("s" | "v", "add_u32") | ("s", "add_i32") => (Integer(IntOp::Add), 2),
            ("s" | "v", "sub_u32") | ("s", "sub_i32") => (Integer(IntOp::Sub), 2),
            ("s", "mul_i32") | ("v", "mul_lo_u32") => (Integer(IntOp::Mul), 2),
            ("s" | "v", "and_b32") | ("s", "and_b64") => (Integer(IntOp::And), 2),
            ("s" | "v", "or_b32") | ("s", "or_b64") => (Integer(IntOp::Or), 2),
            ("s" | "v", "xor_b32") | ("s", "xor_b64") => (Integer(IntOp::Xor), 2),
            ("s" | "v", "min_i32") => (Integer(IntOp::SMin), 2),
            ("s" | "v", "max_i32") => (Integer(IntOp::SMax), 2),
            ("s" | "v", "min_u32") => (Integer(IntOp::UMin), 2),
            ("s" | "v", "max_u32") => (Integer(IntOp::UMax), 2),
            ("s", "bcnt1_i32_b32") => (Integer(IntOp::CtPop), 1),
            ("s", "brev_b32") | ("v", "bfrev_b32") => (Integer(IntOp::BitReverse), 1),
            ("v", "add_f32") => (Float(FloatOp::FAdd), 2),
            ("v", "sub_f32") => (Float(FloatOp::FSub), 2),
            ("v", "mul_f32") => (Float(FloatOp::FMul), 2),
            ("v", "fma_f32") => (Float(FloatOp::Fma), 3),
            _ => return None,
        };
        let keeps_scc = matches!(meaning, Move | Integer(IntOp::Mul | IntOp::BitReverse));
        let width = Width(if name.ends_with("64") { 64 } else { 32 });
        Some(Self { meaning, sources, width, writes_scc: unit == "s" && !keeps_scc })
    }
}

/// The mnemonic and the operands of a line, unless it does nothing.
fn instruction(line: &str) -> Option<(&str, Vec<&str>)> {
    let code =
        [";", "//"].iter().fold(line, |code, comment| code.split(comment).next().unwrap_or(code));
    let first = code.split_whitespace().next()?;
    let mnemonic = first.trim_end_matches("_e32").trim_end_matches("_e64");
    let operands = code.trim_start()[first.len()..].split(',').map(str::trim).collect();
    (!first.starts_with('#') && !DELAYS.contains(&mnemonic)).then_some((mnemonic, operands))
}

fn integer_literal(text: &str) -> Option<i64> {
    let hexadecimal = text.strip_prefix("0x").map(|it| i64::from_str_radix(it, 16));
    // The assembler reads a leading zero as octal.
    let is_octal = text.trim_start_matches('-').starts_with('0') && text.len() > 1;
    hexadecimal.or_else(|| (!is_octal).then(|| text.parse()))?.ok()
}

/// An output or an input of a statement.
struct Binding<'m> {
    /// What the code calls it, after `$`.
    number: usize,
    constraint: &'m str,
    /// For an output, only the type counts until the code has written it.
    value: Operand,
}

impl Binding<'_> {
    /// Its register class or its physical register.
    fn register(&self) -> &str {
        self.constraint.trim_matches(['=', '&', '{', '}'])
    }

    fn is_named(&self, text: &str) -> bool {
        match text.strip_prefix('$') {
            Some(number) => number.trim_matches(['{', '}']).parse() == Ok(self.number),
            None => self.constraint.contains('{') && self.register() == text,
        }
    }
}

/// The constraints of a statement.
struct Statement<'m> {
    outputs: Vec<Binding<'m>>,
    inputs: Vec<Binding<'m>>,
    clobbers: Vec<&'m str>,
}

impl<'m> Lowering<'m> {
    /// An output that the code leaves alone is the input that is tied to it. Without one it is
    /// whatever its register held.
    pub fn inline_assembly(&mut self, ty: &'m str) -> Parsed<Option<Operand>> {
        Attributes::read(&mut self.cursor, |token| matches!(token, Token::Quoted(_)));
        let (Token::Quoted(code), _, Token::Quoted(constraints)) =
            (self.cursor.take(), self.cursor.take(), self.cursor.take())
        else {
            return unsupported("inline assembly");
        };
        let (ty, arguments) = (self.type_of(ty)?, self.arguments(true)?);
        self.call_attributes();
        let statement = statement(constraints, &ty, arguments);
        let code = String::from_utf8_lossy(&unescape(code)).into_owned();
        let written = match &Vec::from_iter(code.lines().filter_map(instruction))[..] {
            [] => None,
            [(mnemonic, operands)] => self.assemble(mnemonic, operands, &statement)?,
            _ => return unsupported("inline assembly"),
        };
        let mut leaves = Vec::new();
        for Binding { number, value: Operand { ty, .. }, .. } in &statement.outputs {
            let mut inputs = statement.inputs.iter();
            let tied = inputs.find(|it| it.constraint.parse() == Ok(*number) && it.value.ty == *ty);
            leaves.extend(match (&written, tied) {
                (Some((output, bits)), _) if output == number => {
                    self.reinterpret(bits, ty.clone())?.leaves()
                }
                (_, Some(input)) => input.value.leaves(),
                _ => {
                    self.push(Op::UnsetRegister);
                    self.open(ty.clone())?.leaves()
                }
            });
        }
        if ty == Type::Void { Ok(None) } else { self.gather(ty, leaves).map(Some) }
    }

    /// The number of the output that an instruction writes, with its value. It may also write only a
    /// register that the statement clobbers.
    fn assemble(
        &mut self,
        mnemonic: &str,
        operands: &[&str],
        statement: &Statement,
    ) -> Parsed<Option<(usize, Operand)>> {
        let (Some(opcode), [destination, sources @ ..]) = (Opcode::named(mnemonic), operands)
        else {
            return unsupported("inline assembly");
        };
        let Opcode { meaning, width, .. } = opcode;
        let output = statement.outputs.iter().find(|it| it.is_named(destination));
        let (register, is_declared) = match output {
            Some(it) => (it.register(), it.value.ty.bits() == Some(width.0.into())),
            None => (*destination, statement.clobbers.contains(destination)),
        };
        // The other named registers, such as EXEC, change what the code around it does.
        let is_ordinary = register.trim_end_matches(|it: char| !it.is_alphabetic()).len() == 1;
        let spoils_scc = opcode.writes_scc && !statement.clobbers.contains(&"scc");
        if !is_declared || !is_ordinary || spoils_scc || sources.len() != opcode.sources {
            return unsupported("inline assembly");
        }
        let sources = sources.iter().map(|it| self.assembly_source(it, width, statement));
        let sources = sources.collect::<Parsed<Vec<_>>>()?;
        let function = match meaning {
            Meaning::Move => Pure::Copy,
            Meaning::Integer(op) => Pure::integer(op, width),
            Meaning::Float(op) => self.float(op, Format::Float, FastMath::default()),
        };
        let result = Operand { ty: Type::int(width.0), slot: self.temporary(function, &sources)? };
        Ok(output.map(|it| (it.number, result)))
    }

    fn assembly_source(&mut self, text: &str, width: Width, statement: &Statement) -> Parsed<Slot> {
        // How a literal fills 64 bits depends on the instruction, unless it is an inline constant.
        let literals = if width.0 == 64 { -16..=64 } else { i32::MIN.into()..=u32::MAX.into() };
        if let Some(value) = integer_literal(text).filter(|it| literals.contains(it)) {
            return Ok(self.integer(value as u128, width).slot);
        }
        let output = statement.outputs.iter().find(|it| it.is_named(text));
        let is_meant = |it: &&Binding| match output {
            Some(output) if it.constraint.parse() == Ok(output.number) => true,
            _ => it.is_named(text),
        };
        let input = statement.inputs.iter().find(is_meant);
        let Some(input) = input.filter(|it| it.value.ty.bits() == Some(width.0.into())) else {
            return unsupported("inline assembly");
        };
        let tied = statement.outputs.iter().find(|it| input.constraint.parse() == Ok(it.number));
        let bits = self.reinterpret(&input.value, Type::int(width.0))?;
        match tied.unwrap_or(input).register() {
            // A vector is printed as one of its elements.
            "i" | "n" | "I" | "J" | "B" | "C" if width.0 == 32 && input.value.ty.leaves() == 1 => {
                Ok(bits.slot)
            }
            register if register.starts_with('v') && !register.starts_with("vcc") => Ok(bits.slot),
            register if register.starts_with(['s', 'r']) && register != "scc" => {
                Ok(self.cross_lane(CrossLane::Uniform, bits.ty.clone(), &[&bits])?.slot)
            }
            _ => unsupported("inline assembly"),
        }
    }
}

fn statement<'m>(constraints: &'m str, ty: &Type, arguments: Vec<Operand>) -> Statement<'m> {
    let (clobbers, operands): (Vec<_>, Vec<_>) =
        constraints.split(',').partition(|it| it.starts_with('~'));
    // An output to memory takes an argument, as an input does, and is no part of the result.
    let is_result = |constraint: &str| constraint.starts_with('=') && !constraint.contains('*');
    let (outputs, inputs): (Vec<_>, Vec<_>) =
        operands.into_iter().enumerate().partition(|it| is_result(it.1));
    let is_struct = outputs.len() > 1;
    let results = (0..).map(|index| {
        let member = ty.member(index).filter(|_| is_struct);
        Operand { ty: member.map_or_else(|| ty.clone(), |it| it.ty), slot: Slot::ZERO }
    });
    let bind = |((number, constraint), value)| Binding { number, constraint, value };
    Statement {
        outputs: outputs.into_iter().zip(results).map(bind).collect(),
        inputs: inputs.into_iter().zip(arguments).map(bind).collect(),
        clobbers: clobbers.into_iter().map(|it| it.trim_matches(['~', '{', '}'])).collect(),
    }
}
