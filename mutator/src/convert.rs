//! Turns a value of one type into a value of another, by casts that are defined for every input.

use rand::Rng;

use crate::editor::Editor;
use crate::types::Type;

impl Editor {
    /// Inserts casts from `value` to the type `to`, and gives their result.
    pub fn convert(&mut self, value: &str, from: Type, to: Type) -> String {
        if from == to {
            return value.into();
        }
        if from.total_bits() == to.total_bits() && !self.one_in(3) {
            return self.emit(format!("bitcast {from} {value} to {to}"));
        }
        if from.length != to.length {
            let resized = self.with_length(value, from, to.length);
            return self.convert(&resized, Type { length: to.length, ..from }, to);
        }
        let opcode = match (from.is_float, to.is_float) {
            (false, false) if from.bits > to.bits => "trunc",
            (false, false) => self.one_of(&["zext", "sext"]),
            (true, true) if from.bits > to.bits => "fptrunc",
            (true, true) => "fpext",
            (false, true) => self.one_of(&["uitofp", "sitofp"]),
            // `fptosi` would be poison for most inputs.
            (true, false) => {
                let bits = Type { is_float: false, ..from };
                let cast = self.emit(format!("bitcast {from} {value} to {bits}"));
                return self.convert(&cast, bits, to);
            }
        };
        self.emit(format!("{opcode} {from} {value} to {to}"))
    }

    fn with_length(&mut self, value: &str, from: Type, length: Option<u32>) -> String {
        let (to, count) = (Type { length, ..from }, from.length.unwrap_or(1));
        match (from.length, length) {
            (Some(_), Some(_)) => {
                let mask = Type { length, ..Type::I32 };
                let indices = mask.constant(Some(count), &mut self.rng);
                self.emit(format!("shufflevector {from} {value}, {from} poison, {mask} {indices}"))
            }
            (_, Some(length)) => {
                // With a constant in most elements, most of the operation would be folded.
                let mut vector = to.constant(None, &mut self.rng);
                for index in 0..length {
                    let other = self.existing_value(&from.to_string()).filter(|_| self.one_in(3));
                    if index == 0 || !self.one_in(4) {
                        let element = other.as_deref().unwrap_or(value);
                        vector = self.emit(format!(
                            "insertelement {to} {vector}, {from} {element}, i32 {index}"
                        ));
                    }
                }
                vector
            }
            (_, None) => {
                let index = self.rng.random_range(0..count);
                self.emit(format!("extractelement {from} {value}, i32 {index}"))
            }
        }
    }
}
