//! Finds the message that matters in a compiler's standard error, and makes it a grouping key.
//!
//! A key keeps what tells two bugs apart (the words, types, opcodes and intrinsics) and drops what
//! tells two kernels or runs apart (addresses, numbers, names, operands and paths).

use crate::regex;

/// The first complaint of `-verify-machineinstrs`.
pub(crate) fn machine_verifier(stderr: &str) -> Option<String> {
    let complaint = regex!(r"\*\*\* (Bad machine code: .*?) \*\*\*").captures(stderr)?;
    // A register with a name of its own, such as SCC, says more than one that was allocated.
    let (_, first) = stderr.split_once(&complaint[0])?;
    let operand = regex!(r"\A(?:\n- .*)*\n- operand \d+: .*(\$[a-z]+)(?:\n|\z)").captures(first);
    Some(normalise(&complaint[1]) + &operand.map(|it| format!(": {}", &it[1])).unwrap_or_default())
}

/// The first complaint of the IR verifier.
pub(crate) fn ir_verifier(stderr: &str) -> Option<String> {
    if let Some(complaint) = regex!(r"error: invalid LLVM IR input: (.*)").captures(stderr) {
        return Some(normalise(&complaint[1]));
    }
    // As a pass, it prints its complaints bare and then gives up.
    let gave_up = regex!(r"Broken (module|function) found").is_match(stderr);
    stderr.lines().find(|line| gave_up && !line.contains("warning")).map(normalise)
}

/// A failed assertion, an `llvm_unreachable` or a fatal error.
pub(crate) fn internal_error(stderr: &str) -> Option<String> {
    // These two quote LLVM's source, which is the same for every kernel.
    if let Some(found) = regex!(r":\d+: (.*): (Assertion .* failed)").captures(stderr) {
        return Some(format!("{} in {}", &found[2], function_name(&found[1])));
    }
    if let Some(found) =
        regex!(r"(?:(.*)\n)?UNREACHABLE executed at (?:.*/)?(.+):\d+!").captures(stderr)
    {
        let reason = found.get(1).map_or("no reason given", |reason| reason.as_str());
        return Some(format!("UNREACHABLE in {}: {reason}", &found[2]));
    }
    let fatal = regex!(r"(?:error in backend|LLVM ERROR): (.*)").captures(stderr)?;
    Some(normalise(&fatal[1]))
}

/// The first ordinary error.
pub(crate) fn diagnostic(stderr: &str) -> Option<String> {
    let error = regex!(r"(?:error|\(LLVM option parsing\)): (.*)\n?(.*)").captures(stderr)?;
    let (message, next_line) = (normalise(&error[1]), &error[2]);
    // A few messages serve every illegal instruction, which is printed below them.
    match regex!(r"\b[A-Z]+_\w+").find(next_line) {
        Some(opcode) if message.starts_with("Illegal instruction detected") => {
            Some(format!("{} in {}", message.trim_end_matches('.'), opcode.as_str()))
        }
        _ => Some(message),
    }
}

/// The qualified name in a C++ signature.
fn function_name(signature: &str) -> &str {
    let name = regex!(r"([\w:~]+)(?:<[^()]*>)?\(").captures(signature).and_then(|name| name.get(1));
    name.map_or(signature, |name| name.as_str().trim_start_matches(':'))
}

fn normalise(message: &str) -> String {
    let (message, details) = without_operands(message);
    let rules = [
        (regex!(r"<(unknown|stdin)>:\d+:\d+: "), ""),
        (regex!(r"in function \S+ .*\): "), ""),
        (regex!(r" ?\(?in function:? \S+"), ""),
        (regex!(r"\b(0x[0-9a-f]+|t\d+): "), ""),
        (regex!(r"(^|[ '(])\.{0,2}/[^ ')]+"), "${1}PATH"),
        (regex!(r"[%@](llvm\.)"), "$1"),
        (regex!(r"([%@])[\w.]+"), "${1}_"),
        (regex!(r"\$([avs]gpr)\w+"), "$$$1"),
        (regex!(r"\b[a-z_]+\d+\w*::"), ""),
        (regex!(r"\b_Z\w+|\b[kt]\d+\b"), "_"),
        (regex!(r"(^|[^\w.])(0x[0-9a-f]+|\d+)\b"), "${1}N"),
    ];
    let message = rules.into_iter().fold(message.to_owned(), |message, (pattern, replacement)| {
        pattern.replace_all(&message, replacement).into_owned()
    });
    format!("{}{details}", message.trim())
}

/// Cuts a printed DAG node or machine instruction after its opcode. Of the operands, only an
/// intrinsic and an address space say which operation it was; they are returned apart.
fn without_operands(message: &str) -> (&str, String) {
    let instruction = regex!(
        r"^(?:Cannot select|cannot select|unable to \w+ instruction): (?:.*? = )?(?:(?:nuw|nsw|nnan|ninf|nsz|exact|disjoint|nneg|samesign|nofpexcept) )*[\w:]+"
    );
    let Some(head) = instruction.find(message) else { return (message, String::new()) };
    let details = regex!(r"llvm\.[\w.]+|addrspace \d+").find_iter(&message[head.end()..]);
    (head.as_str(), details.map(|detail| format!(" {}", detail.as_str())).collect())
}
