//! The operands on which `undef` or poison is undefined behaviour at once.

use wavesmith_device::{Fault, Stop};

use super::{Interpreter, Result};
use crate::arith::{Value, Width};
use crate::program::Slot;

impl Interpreter<'_> {
    /// The bits of a value that is used as a branch condition, an address or in another such `role`.
    #[inline]
    pub fn decide(&self, value: Value, role: &str) -> Result<u128> {
        if !value.is_exact() {
            self.check_inexact(value, role)?;
        }
        Ok(value.bits)
    }

    #[cold]
    fn check_inexact(&self, value: Value, role: &str) -> Result<()> {
        if !value.is_defined() {
            let kind = if value.poison { "poison" } else { "undef" };
            return Err(Fault::undefined(format!("{role} that is {kind}")));
        }
        self.rely_on_open_value();
        Ok(())
    }

    pub fn rely_on_open_value(&self) {
        let first = &self.dispatch.relied_on_open_value;
        first.set(first.get().or(Some(self.frame.site)));
    }

    pub fn check_division(
        &self,
        operands: [Slot; 2],
        width: Width,
        signed: bool,
    ) -> Result<(), Stop> {
        let (dividend, divisors) = (self.frame.get(operands[0]), self.frame.values(operands[1]));
        for (lanes, divisor) in divisors {
            if divisor.poison || divisor.bits & !divisor.undef == 0 {
                return Err(match divisor.open {
                    0 => Fault::undefined("a division by zero, undef or poison").into(),
                    _ => Stop::Unspecified,
                });
            }
            if signed
                && divisor == Value::exact(width.mask())
                && lanes.iter().any(|lane| dividend.get(lane) == Value::exact(width.sign()))
            {
                return Err(Fault::undefined("a signed division that overflows").into());
            }
        }
        Ok(())
    }
}
