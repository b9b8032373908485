//! Takes one call out of its function, so that a compiler can be tried on that alone.

use wavesmith_ir_text::{Cursor, Token, is_literal};

use super::Call;

impl Call<'_> {
    /// A module whose one function has these `attributes`, and does nothing but make this call. The
    /// call's literal operands stay, and the others become parameters. Those of an intrinsic may
    /// differ between lanes, so that it is not folded. Those of assembly suit any constraint.
    pub fn in_function_of_its_own(&self, attributes: &str) -> String {
        let Self { callee, result_type, is_assembly, .. } = *self;
        let (mut types, mut arguments, mut parameters) = (Vec::new(), Vec::new(), Vec::new());
        let mut list = Cursor::new(self.arguments);
        while list.peek() != Token::End {
            let (ty, mut value) = (list.skip_type(), String::new());
            while !list.eat(b',') && list.peek() != Token::End {
                value = list.skip_tree().into();
            }
            if !is_literal(&value) {
                value = format!("%a{}", parameters.len());
                parameters.push(format!("{ty} {} {value}", if is_assembly { "inreg" } else { "" }));
            }
            arguments.push(format!("{ty} {value}"));
            types.push(ty);
        }
        let (declaration, target) = match is_assembly {
            true => (String::new(), format!("asm {callee}")),
            false => (
                format!("declare {result_type} @{callee}({})", types.join(", ")),
                format!("@{callee}"),
            ),
        };
        let (arguments, parameters) = (arguments.join(", "), parameters.join(", "));
        let (defined, result) = if result_type == "void" { ("", "") } else { ("%r = ", "%r") };
        format!(
            "{declaration}\n\
             define {result_type} @f({parameters}) {attributes} {{\n\
             {defined}call {result_type} {target}({arguments})\n\
             ret {result_type} {result}\n}}\n"
        )
    }
}
