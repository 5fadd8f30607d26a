//! The wording of errors about notation from elsewhere: LaTeX, programming languages and print.

use super::{FormulaError, Span};

/// Functions that print writes without parentheses. The list only chooses between two error messages.
pub(super) fn is_written_bare(name: &str) -> bool {
    const NAMES: &str = "ln log log2 log10 exp sqrt sin cos tan asin acos atan sinh cosh tanh erf erfc abs";
    NAMES.split(' ').any(|known| known == name)
}

pub(super) fn two_readings(text: &str, span: Span, first: &str, second: &str) -> FormulaError {
    FormulaError::new(format!("`{}` reads two ways", &text[span.clone()]), &span)
        .with_help(format!("write `{first}` or `{second}`"))
}

/// `!=` at `at`, with no space before it.
pub(super) fn factorial_or_not_equal(text: &str, at: usize) -> FormulaError {
    let in_word = |c: char| c.is_alphanumeric() || c == '_';
    let start = text[..at].trim_end_matches(in_word).len();
    let after = text[at + 2..].trim_start_matches(['=', ' ']);
    let right = &after[..after.find(|c| !in_word(c)).unwrap_or(after.len())];
    let (left, end) = (&text[start..at], text.len() - after.len() + right.len());
    two_readings(text, start..end, &format!("{left} != {right}"), &format!("{left}! == {right}"))
}

pub(super) fn braces(span: &Span) -> FormulaError {
    FormulaError::new("braces do not group a formula, as they do in LaTeX", span)
        .with_help("use parentheses for `x^(n + 1)`, `x_1` for a name, and `x[k]` for an element of a sequence")
}

/// An error for the symbol at `at`, if it is made of known characters and belongs to another language.
pub(super) fn foreign_symbol(text: &str, at: usize) -> Option<FormulaError> {
    const IMPLICATION: &str = "write `>=` to compare; a hypothesis goes in `assume`";
    const SYMBOLS: [(&str, &str); 9] = [
        ("...", "a range is `1..n`, and a sum is `sum(f, i in 1..n)`"),
        ("..=", "`1..n` already includes `n`"),
        ("=>", IMPLICATION),
        ("==>", IMPLICATION),
        ("=<", "write `<=`"),
        ("<>", "write `!=`"),
        ("<<", "say how much smaller, as in `x <= y/100`"),
        (">>", "say how much larger, as in `x >= 100*y`"),
        ("//", "write `floor(a/b)`"),
    ];
    let rest = &text[at..];
    if let Some(command) = rest.strip_prefix('\\') {
        let command = &command[..command.find(|c: char| !c.is_ascii_alphabetic()).unwrap_or(command.len())];
        return Some(latex(command, at));
    }
    let (symbol, help) = SYMBOLS.into_iter().find(|(symbol, _)| rest.starts_with(symbol))?;
    Some(FormulaError::new(format!("`{symbol}` is not an operator"), &(at..at + symbol.len())).with_help(help))
}

fn latex(command: &str, at: usize) -> FormulaError {
    let help = match command {
        "frac" | "dfrac" | "tfrac" => r"write `\frac{a}{b}` as `(a)/(b)`".into(),
        "sqrt" => r"write `\sqrt{x}` as `sqrt(x)`".into(),
        "binom" => r"write `\binom{n}{k}` as `binom(n, k)`".into(),
        "sum" | "prod" => format!("write `{command}(f, i in 1..n)`"),
        "int" => "write `integral(f, x in [a, b])`".into(),
        "le" | "leq" | "leqslant" => "write `<=`".into(),
        "ge" | "geq" | "geqslant" => "write `>=`".into(),
        "ne" | "neq" => "write `!=`".into(),
        "cdot" | "times" => "write `*`".into(),
        "infty" => "write `inf`".into(),
        "mathbb" => "write `R` for the reals and `Z` for the integers".into(),
        "lfloor" | "lceil" => format!("write `{}(x)`", &command[1..]),
        "" | "left" | "right" | "big" | "Big" | "bigl" | "bigr" | "quad" | "mathrm" | "text" => "leave it out".into(),
        _ => format!("write `{command}` without the backslash, and use parentheses in place of braces"),
    };
    FormulaError::new(format!(r"`\{command}` is LaTeX, and formulas are plain text"), &(at..at + 1 + command.len()))
        .with_help(help)
}

pub(super) fn unknown_character(c: char, at: usize) -> FormulaError {
    let span = at..at + c.len_utf8();
    let shown =
        if c.is_ascii_graphic() { format!("`{c}`") } else { format!("`{}` (U+{:04X})", c.escape_debug(), c as u32) };
    let error = FormulaError::new(format!("{shown} has no meaning in a formula"), &span);
    error.with_help(match c {
        '$' => "formulas are plain text, not LaTeX: leave out the dollar signs",
        '%' => "write `mod(a, b)` for a remainder, and `5/100` for a percentage",
        '&' => "write `and`",
        '~' | '≈' => "say how close, as in `abs(a - b) <= 1e-6`",
        '\'' | '′' | '’' => "write `diff(f(x), x)` for a derivative; a name cannot have a prime",
        ':' => "a definition is `name = formula`, and a range is `x in [a, b]` or `n in 1..9`",
        ';' => "separate arguments with commas, and give each formula its own entry in the list",
        '_' => "a name starts with a letter, and a number has no separators",
        '∑' => "write `sum(f, i in 1..n)`",
        '∏' => "write `prod(f, i in 1..n)`",
        '∫' => "write `integral(f, x in [a, b])`",
        '∇' => "write `grad(f, x)`",
        '⌊' | '⌋' => "write `floor(x)`",
        '⌈' | '⌉' => "write `ceil(x)`",
        '±' | '∓' => "state both cases, or use `abs`",
        '∀' => "list it in `vars`, or write `all(condition, x in range)`",
        '⇒' | '⟹' => "a hypothesis goes in `assume`",
        'ℕ' => "write `0..` or `1..`",
        '½' | '⅓' | '⅔' | '¼' | '¾' => "write the fraction with a slash, as in `(1/2)`",
        '…' | '⋯' => "a range is `1..n`, and a sum is `sum(f, i in 1..n)`",
        '⁄' => "write `/`",
        '—' | '‒' | '―' | '\u{ad}' => "write `-` if it is a minus sign, and otherwise delete it",
        '"' | '“' | '”' | '‘' | '„' => "leave out the quotation marks",
        'ﬀ'..='ﬆ' => "it is a ligature: type its letters one by one",
        '！'..='～' => "it is a full-width character: type the ordinary one",
        '\u{300}'..='\u{36f}' => "it is an accent or a stroke over the character before it: write `x_hat` or `!=`",
        '\u{1d400}'..='\u{1d7ff}' => "it is in a bold or other special font: type the plain character",
        _ => "names are made of Latin or Greek letters, digits and `_`",
    })
}
